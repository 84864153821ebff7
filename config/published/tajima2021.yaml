short: Tajima et al. 2021
title: Learning Sign-Constrained Support Vector Machines
authors: Kenya Tajima, Takahiko Henmi, Kohei Tsuchida, Esmeraldo Ronnie R. Zara and Tsuyoshi Kato
lead: tajima_pairwise

figures:
  # The iteration after which Frank-Wolfe leads on Cora (§7.1).
  cora_crossover: 15
  largest_lambda_times_n: 0.01
  pairwise:
    # Not the paper's: the representations that were tried here, on subsamples, in search of its gain.
    explored_representations: 17
    # Table 1: mean and standard deviation of the ROC score, classes 1 to 12.
    conventional: [
      [0.731, 0.009], [0.681, 0.013], [0.735, 0.013], [0.745, 0.010],
      [0.709, 0.017], [0.625, 0.007], [0.628, 0.023], [0.664, 0.018],
      [0.603, 0.019], [0.712, 0.008], [0.523, 0.026], [0.894, 0.013],
      ]
    sign_constrained: [
      [0.749, 0.010], [0.756, 0.012], [0.758, 0.012], [0.768, 0.009],
      [0.784, 0.008], [0.692, 0.012], [0.702, 0.030], [0.733, 0.018],
      [0.681, 0.022], [0.739, 0.010], [0.561, 0.029], [0.905, 0.012],
      ]
    # Table 2: the means at each λ. The sign-constrained row of class 12 is not transcribed.
    by_lambda:
      lambda_times_n: [1e-6, 1e-4, 1e-2, 1, 100]
      conventional: [
        [0.734, 0.734, 0.734, 0.732, 0.626], [0.681, 0.681, 0.681, 0.675, 0.544],
        [0.718, 0.718, 0.718, 0.715, 0.548], [0.743, 0.743, 0.743, 0.739, 0.525],
        [0.718, 0.718, 0.718, 0.697, 0.468], [0.639, 0.639, 0.639, 0.625, 0.519],
        [0.626, 0.626, 0.626, 0.613, 0.571], [0.667, 0.667, 0.667, 0.665, 0.633],
        [0.585, 0.585, 0.585, 0.579, 0.492], [0.712, 0.712, 0.712, 0.708, 0.578],
        [0.526, 0.526, 0.526, 0.495, 0.462], [0.901, 0.901, 0.901, 0.899, 0.764],
        ]
      sign_constrained: [
        [0.752, 0.752, 0.752, 0.754, 0.755], [0.749, 0.749, 0.749, 0.731, 0.676],
        [0.744, 0.744, 0.744, 0.745, 0.646], [0.769, 0.769, 0.769, 0.766, 0.684],
        [0.781, 0.781, 0.781, 0.768, 0.680], [0.699, 0.699, 0.699, 0.697, 0.634],
        [0.710, 0.710, 0.710, 0.713, 0.695], [0.728, 0.728, 0.728, 0.722, 0.689],
        [0.670, 0.670, 0.670, 0.653, 0.608], [0.741, 0.741, 0.741, 0.743, 0.645],
        [0.564, 0.564, 0.564, 0.533, 0.487],
        ]

claims:
  cora_convergence:
    experiment: tajima_convergence
    item: Figure 3
    claim: On Cora, projected gradient leads at first, and Frank-Wolfe's error is much smaller after 15 iterations.
    published: at each of λ = 1e-6/n, 1e-4/n and 1e-2/n
    rule: >-
      A method leads if its objective is at least 1% lower. Reproduced if, at every printed λ, projected gradient leads
      at some checkpoint up to iteration 15 and at none after it, and Frank-Wolfe's last error against the paper's
      reference is at most half of its rival's. Same direction if that error is at least 1% smaller at every printed λ.
  mnist_convergence:
    experiment: tajima_convergence
    item: Figure 4
    claim: On MNIST, Frank-Wolfe converges to the minimum much faster than projected gradient.
    published: at each of λ = 1e-6/n, 1e-4/n and 1e-2/n
    rule: >-
      Same direction if, at every printed λ, Frank-Wolfe ends at most half as far from the certified optimum as
      projected gradient. Reproduced if it also ends within 1% of that optimum.
  vanishing_gap:
    experiment: tajima_convergence
    item: Figures 3 and 4
    claim: Frank-Wolfe's duality gap converges to zero within 100 iterations, so it can serve as a stopping rule.
    published: at each of λ = 1e-6/n, 1e-4/n and 1e-2/n
    rule: >-
      The gap is the absolute one that the paper plots, P − D, which starts at 1. Reproduced if it ends at 0.01 or less
      at every printed λ. Same direction if at 0.1 or less.
  pairwise_all_classes:
    experiment: tajima_pairwise
    item: Table 1
    claim: Sign constraints improve SVM-pairwise in every yeast class.
    published: Better in 12 of 12
    own_data: The paper's 3,583 proteins and their scores were not to be had.
    rule: >-
      Same direction if the mean gain over the classes is at least 0.001, with p < 0.05 in Nadeau and Bengio's
      test over the splits. Reproduced if, as well, every class gains, to three decimals, with p < 0.05 in the paper's paired t-test.
  pairwise_gain:
    experiment: tajima_pairwise
    item: Table 1
    claim: The signs raise the mean ROC score over the classes by this much.
    published: "+0.048 (0.687 to 0.736)"
    own_data: The paper's 3,583 proteins and their scores were not to be had.
    rule: >-
      Same direction if the mean gain over the classes is at least 0.001, with p < 0.05 in Nadeau and Bengio's
      test over the splits. Reproduced if, as well, that gain is at least half the published one.
  pairwise_weak_regularisation:
    experiment: tajima_pairwise
    item: Table 2
    claim: Weaker regularisation tends to predict better, for both methods.
    published: Best or nearly so at the smallest λ
    own_data: The paper's 3,583 proteins and their scores were not to be had.
    rule: >-
      The noise is the standard deviation of the mean ROC score over the splits, and at least 0.001. Same direction if,
      for both methods, the score at the smallest λ is above that at the largest by more than the noise. Reproduced if
      it is also within the noise of the best.
