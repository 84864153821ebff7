short: Tajima et al. 2021
title: Learning Sign-Constrained Support Vector Machines
authors: Kenya Tajima, Takahiko Henmi, Kohei Tsuchida, Esmeraldo Ronnie R. Zara and Tsuyoshi Kato

figures:
  # The iteration after which Frank-Wolfe leads on Cora (§7.1).
  cora_crossover: 15

claims:
  cora_convergence:
    experiment: tajima_convergence
    item: Figure 3
    claim: On Cora, Frank-Wolfe's objective error is much smaller than projected gradient's after 15 iterations.
    published: at each of λ = 1e-6/n, 1e-4/n and 1e-2/n
    rule: >-
      Reproduced if, at every printed λ, Frank-Wolfe's error against the paper's reference is the smaller at every
      checkpoint after iteration 15, and at most half of projected gradient's at the last. Same direction if it is the
      smaller at the last checkpoint at every printed λ.
  mnist_convergence:
    experiment: tajima_convergence
    item: Figure 4
    claim: On MNIST, Frank-Wolfe converges to the minimum much faster than projected gradient.
    published: at each of λ = 1e-6/n, 1e-4/n and 1e-2/n
    rule: >-
      Reproduced if, at every printed λ, Frank-Wolfe's error against the paper's reference at the last checkpoint is at
      most half of projected gradient's. Same direction if it is the smaller at every printed λ.
  vanishing_gap:
    experiment: tajima_convergence
    item: Figures 3 and 4
    claim: Frank-Wolfe's duality gap converges to zero within 100 iterations, so it can serve as a stopping rule.
    published: at each of λ = 1e-6/n, 1e-4/n and 1e-2/n
    rule: >-
      Reproduced if the smallest gap seen is at most 1% of the objective at every printed λ. Same direction if it is at
      most 50% at every printed λ.
