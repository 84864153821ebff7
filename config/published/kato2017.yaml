short: Kato et al. 2017
title: Sign-Constrained Regularized Loss Minimization
authors: Tsuyoshi Kato, Misato Kobayashi and Daisuke Sano

figures:
  # §6.1: means over 10,000 trials with 10 training rows, and the trials in which the signs helped and hurt.
  small_sample:
    trials: 10000
    roc_auc: {conventional: 0.810, sign_constrained: 0.863, better: 8932, worse: 796}
    prbep: {conventional: 0.757, sign_constrained: 0.808, better: 7349, worse: 1069}
  # §6.2: whether SDCA converged faster than Pegasos.
  sdca_faster: {covtype: true, w8a: true, phishing: false}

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
    item: Figure 1 (substitute data)
    claim: With 10 training rows of river data, signs raise the ROC score and the PRBEP for E. coli above 500 per 100 mL.
    published: ROC score 0.810 to 0.863 (better in 89% of trials, worse in 8%), PRBEP 0.757 to 0.808 (73%, 11%)
    rule: >-
      Reproduced if, for both measures, the mean gain is at least half the published one and more trials improve than
      worsen. Same direction if both mean gains are positive.
  sdca_faster:
    experiment: kato_solvers
    item: Figure 2
    claim: SDCA converges faster than Pegasos, except on Phishing.
    published: SDCA ahead on Covtype and W8a, not on Phishing
    rule: >-
      For each data set, SDCA is ahead if its primal gap is below that of both Pegasos runs at more than half of the
      epochs. Reproduced if that agrees with the paper.
  batch_size:
    experiment: kato_solvers
    item: Figure 2
    claim: Pegasos converges alike with mini-batches of 10 and of 100.
    published: no significant difference
    rule: >-
      For each data set, reproduced if the two primal gaps at the last epoch are within a factor of 2. Same direction if
      within a factor of 10.
