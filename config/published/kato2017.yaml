short: Kato et al. 2017
title: Sign-Constrained Regularized Loss Minimization
authors: Tsuyoshi Kato, Misato Kobayashi and Daisuke Sano
lead: kato_water

figures:
  # §6.1: means over 10,000 trials with 10 training rows, and the trials in which the signs helped and hurt.
  small_sample:
    trials: 10000
    roc_auc: {conventional: 0.810, sign_constrained: 0.863, better: 8932, worse: 796}
    prbep: {conventional: 0.757, sign_constrained: 0.808, better: 7349, worse: 1069}
  # §6.2: whether SDCA converged faster than Pegasos.
  sdca_faster: {covtype: true, w8a: true, phishing: false}
  # Table 2: mean and standard deviation of the ROC score, classes 1 to 12.
  pairwise:
    conventional: [
      [0.730, 0.010], [0.680, 0.015], [0.721, 0.011], [0.734, 0.010],
      [0.691, 0.013], [0.614, 0.014], [0.618, 0.022], [0.667, 0.019],
      [0.578, 0.023], [0.710, 0.014], [0.492, 0.018], [0.901, 0.011],
      ]
    sign_constrained: [
      [0.751, 0.011], [0.740, 0.016], [0.753, 0.011], [0.762, 0.010],
      [0.769, 0.012], [0.690, 0.014], [0.713, 0.024], [0.725, 0.019],
      [0.655, 0.024], [0.743, 0.016], [0.535, 0.019], [0.912, 0.011],
      ]

claims:
  ecoli:
    experiment: kato_water
    item: Figure 1
    claim: With 10 training rows of the authors' E. coli measurements, signs raise the ROC score and the PRBEP.
    published: ROC score 0.810 to 0.863, PRBEP 0.757 to 0.808
    rule: Needs the authors' 177 measurements.
    not_run: The authors' measurements are not public.
  ecoli_substitute:
    experiment: kato_water
    item: Figure 1
    claim: With 10 training rows of river data, signs raise the ROC score and the PRBEP for E. coli above 500 per 100 mL.
    published: ROC score 0.810 to 0.863 (better in 89% of trials, worse in 8%), PRBEP 0.757 to 0.808 (73%, 11%)
    rule: >-
      Same direction if, for both measures, the 95% interval of the mean gain lies above 0. Reproduced if each gain is
      also at least half the published one, and more trials improve than worsen.
  sdca_faster:
    experiment: kato_solvers
    item: Figure 2
    claim: SDCA converges faster than Pegasos, except on Phishing.
    published: SDCA ahead on Covtype and W8a, not on Phishing
    rule: >-
      For each data set, SDCA is ahead if its primal gap is below half that of both Pegasos runs at more than half of the
      epochs. Reproduced if that agrees with the paper.
  batch_size:
    experiment: kato_solvers
    item: Figure 2
    claim: Pegasos converges alike with mini-batches of 10 and of 100.
    published: no significant difference
    rule: >-
      For each data set, reproduced if the two primal gaps at the last epoch are within a factor of 2. Same direction if
      within a factor of 10.
  theorem_2:
    experiment: kato_rates
    item: Theorem 2
    claim: With a smooth loss, sign-constrained SDCA needs no more steps than eq. 19 allows.
    published: a proof, and no experiment
    rule: Reproduced if, for every loss, the mean number of epochs to a duality gap of 1e-9 is within the bound.
  same_rate:
    experiment: kato_rates
    item: Theorem 2
    claim: The sign correction does not slow SDCA down.
    published: the same bound as without signs
    rule: >-
      Reproduced if, for every loss, the signs raise the mean number of epochs to a gap of 1e-9 by at most a quarter.
      Same direction if they at most double it.
  multiclass_convergence:
    experiment: kato_multiclass
    item: Section 5
    claim: Algorithms 3 and 4 converge for the softmax, max-hinge and top-k hinge losses.
    published: stated, without an experiment
    rule: >-
      For each solver, reproduced if it ends within 1% of the certified optimum for every loss. Same direction if its
      distance from the optimum falls tenfold after the first epoch.
  pairwise_all_classes:
    experiment: kato_pairwise
    item: Table 2
    claim: Sign constraints significantly improve SVM-pairwise in every yeast class.
    published: 12 of 12
    own_data: The paper's 3,583 proteins and their scores were not to be had.
    rule: >-
      Same direction if the mean gain over the classes is at least 0.001, with p < 0.05 in Nadeau and Bengio's
      test over the splits. Reproduced if, as well, every class gains, to three decimals, with p < 0.05 in the paired t-test.
  pairwise_gain:
    experiment: kato_pairwise
    item: Table 2
    claim: The signs raise the mean ROC score over the classes by this much.
    published: "+0.051 (0.678 to 0.729)"
    own_data: The paper's 3,583 proteins and their scores were not to be had.
    rule: >-
      Same direction if the mean gain over the classes is at least 0.001, with p < 0.05 in Nadeau and Bengio's
      test over the splits. Reproduced if, as well, that gain is at least half the published one.
  pairwise_every_trial:
    experiment: kato_pairwise
    item: Table 2
    claim: The sign-constrained ROC score is the larger in every trial.
    published: Every one of 100 splits
    own_data: The paper's 3,583 proteins and their scores were not to be had.
    rule: >-
      Same direction if the mean gain over the classes is at least 0.001, with p < 0.05 in Nadeau and Bengio's
      test over the splits. Reproduced if, as well, every class gains in every split.
