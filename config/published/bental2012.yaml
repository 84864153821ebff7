short: Ben-Tal et al. 2012
title: Efficient Methods for Robust Classification Under Uncertainty in Kernel Matrices
authors: Aharon Ben-Tal, Sahely Bhadra, Chiranjib Bhattacharyya and Arkadi Nemirovski
lead: bental_kappa

figures:
  # Table 2. The paper's rows are labelled as errors, and hold accuracies in percent.
  mean_accuracy:
    robust_error: {socp: 25.14, fss: 24.95, chance: 20.95, nominal: 10.38}
    majority_error: {socp: 85.70, fss: 83.36, chance: 81.12, nominal: 71.01}
    nominal_error: {socp: 80.76, fss: 79.67, chance: 80.38, nominal: 71.57}
  # Table 3, likewise.
  pairs:
    c.66.1 vs c.68.1:
      robust_error: {socp: 31, fss: 31, chance: 18, nominal: 11}
      majority_error: {socp: 56, fss: 65, chance: 50, nominal: 50}
      nominal_error: {socp: 50, fss: 55, chance: 40, nominal: 50}
    c.37.1 vs c.55.3:
      robust_error: {socp: 23, fss: 23, chance: 12, nominal: 6}
      majority_error: {socp: 60, fss: 60, chance: 55, nominal: 51}
      nominal_error: {socp: 55, fss: 55, chance: 35, nominal: 55}
    d.58.4 vs c.108.1:
      robust_error: {socp: 21, fss: 21, chance: 12, nominal: 6}
      majority_error: {socp: 64, fss: 70, chance: 65, nominal: 60}
      nominal_error: {socp: 60, fss: 65, chance: 60, nominal: 55}
    c.66.1 vs c.108.1:
      robust_error: {socp: 27, fss: 27, chance: 18, nominal: 12}
      majority_error: {socp: 58, fss: 55, chance: 60, nominal: 50}
      nominal_error: {socp: 55, fss: 55, chance: 45, nominal: 55}
    c.55.1 vs c.2.1:
      robust_error: {socp: 27, fss: 27, chance: 19, nominal: 10}
      majority_error: {socp: 70, fss: 65, chance: 70, nominal: 60}
      nominal_error: {socp: 70, fss: 55, chance: 60, nominal: 55}
    c.66.1 vs d.58.4:
      robust_error: {socp: 33, fss: 33, chance: 25, nominal: 18}
      majority_error: {socp: 72, fss: 65, chance: 70, nominal: 55}
      nominal_error: {socp: 50, fss: 50, chance: 65, nominal: 70}
    b.18.1 vs b.80.1:
      robust_error: {socp: 23, fss: 23, chance: 15, nominal: 6}
      majority_error: {socp: 65, fss: 70, chance: 63, nominal: 58}
      nominal_error: {socp: 60, fss: 60, chance: 60, nominal: 50}
    c.55.3 vs c.55.1:
      robust_error: {socp: 28, fss: 25, chance: 20, nominal: 10}
      majority_error: {socp: 88, fss: 70, chance: 80, nominal: 65}
      nominal_error: {socp: 60, fss: 60, chance: 85, nominal: 60}
    c.66.1 vs d.92.1:
      robust_error: {socp: 29, fss: 29, chance: 22, nominal: 11}
      majority_error: {socp: 75, fss: 75, chance: 72, nominal: 55}
      nominal_error: {socp: 65, fss: 60, chance: 70, nominal: 65}

claims:
  kappa_zero:
    experiment: bental_kappa
    item: Figure 2
    claim: At κ = 0, the robust SVM (USSVM) has the nominal SVM's robust error.
    published: exactly equal
    rule: >-
      The nominal SVM is solved by libsvm here, so two independent solvers are compared. Reproduced if they differ by at
      most 0.5 points for every noise law, which allows for their stopping rules.
  robustness:
    experiment: bental_kappa
    item: Figure 2
    claim: As κ grows, the nominal SVM's robust error rises well above USSVM's.
    published: for all three noise laws
    rule: >-
      For each noise law, same direction if the 95% interval of USSVM's lead at the largest κ, over the data sets, lies
      above 0. Reproduced if that lead is also 5 points or more.
  solvers_agree:
    experiment: bental_solvers
    item: Figure 2
    claim: The cone program and FSS give the same robust error.
    published: similar curves
    rule: Reproduced if the mean absolute difference is at most 1 point, over the fits that both finish.
  nominal_rule:
    experiment: bental_methods
    item: Section 7.3
    claim: Under the nominal rule (eq. 25), every formulation reaches 90% accuracy.
    published: 90%
    rule: >-
      Reproduced if USSVM, RSVM and the nominal SVM each average 85% or more, with a 95% interval over the data sets that
      reaches 90%.
  beats_rsvm:
    experiment: bental_methods
    item: Figure 3
    claim: USSVM has a higher robust accuracy than the chance-constrained RSVM, and a smaller lead by majority vote.
    published: for all three noise laws
    rule: >-
      For each noise law, same direction if the 95% interval of the lead in robust accuracy, over the data sets, lies above
      0. Reproduced if that lead is also 1 point or more, and larger than the lead by majority vote.
  faster_than_socp:
    experiment: bental_solvers
    item: Figure 4
    claim: FSS trains faster than the cone program.
    published: 10 times, with 400 items and 200 base kernels
    timed: true
    rule: Reproduced if the ratio of mean CPU times is 10 or more. Same direction if it is above 1.25.
  faster_than_rsvm:
    experiment: bental_solvers
    item: Figure 4
    claim: FSS trains faster than RSVM.
    published: 10 times, against a quasi-Newton method from 100 starting points
    timed: true
    rule: >-
      RSVM runs from 100 starting points, as in the paper, but by alternating SVM fits. Reproduced if the ratio of mean CPU
      times is 10 or more. Same direction if it is above 1.25.
  rate_adaptive:
    experiment: bental_convergence
    item: Figure 5 (adaptive steps)
    claim: In its later stages, FSS's gap falls at least as 1/T².
    published: a slope of −2 or steeper
    rule: >-
      Reproduced if the log-log slope of the best gap, over the last three quarters of the steps, is −2 or steeper. Same
      direction if it is −1 or steeper.
  rate_printed:
    experiment: bental_convergence
    item: Figure 5 (printed constants)
    claim: In its later stages, FSS's gap falls at least as 1/T².
    published: a slope of −2 or steeper
    rule: The same rule as with adaptive steps.
  scales_better:
    experiment: bental_scaling
    item: Figure 6
    claim: With more items, the cone program's time grows far beyond FSS's.
    published: over 15 times at 3,000 items
    timed: true
    rule: >-
      At the largest size at which FSS finishes and the cone program runs, reproduced if the latter takes 15 times as
      long or more, counting a capped fit as the cap. Same direction if it takes over a quarter longer.
  three_thousand:
    experiment: bental_scaling
    item: Figure 6
    claim: FSS trains on 3,000 items within 20 minutes.
    published: 20 minutes, on a 2.66 GHz Xeon
    timed: true
    rule: Reproduced if FSS does. Not run if a time cap below 20 minutes stops it.
  proteins_robust:
    experiment: bental_scop
    item: Table 2 (robust accuracy)
    claim: On protein structures, USSVM is more robust than RSVM, and RSVM more than the nominal SVM.
    published: USSVM 25.1%, RSVM 21.0%, SVM 10.4%
    rule: >-
      A lead is clear if its 95% interval, by the jackknife over the superfamilies, lies above 0. Same direction if USSVM
      has a clear lead over the nominal SVM. Reproduced if the order holds too, and the lead is at least half the published
      one.
  proteins_majority:
    experiment: bental_scop
    item: Table 2 (majority vote)
    claim: By majority vote, USSVM and RSVM are more accurate than the nominal SVM.
    published: USSVM 85.7%, RSVM 81.1%, SVM 71.0%
    rule: >-
      A lead is clear if its 95% interval, by the jackknife over the superfamilies, lies above 0. Same direction if USSVM
      has a clear lead over the nominal SVM. Reproduced if RSVM is above the nominal SVM too, and USSVM's lead is at least
      half the published one.
  proteins_nominal:
    experiment: bental_scop
    item: Table 2 (nominal rule)
    claim: Under the nominal rule, USSVM and RSVM are more accurate than the nominal SVM.
    published: USSVM 80.8%, RSVM 80.4%, SVM 71.6%
    rule: >-
      A lead is clear if its 95% interval, by the jackknife over the superfamilies, lies above 0. Same direction if USSVM
      has a clear lead over the nominal SVM. Reproduced if RSVM is above the nominal SVM too, and USSVM's lead is at least
      half the published one.
  listed_pairs:
    experiment: bental_scop
    item: Table 3
    claim: On nine chosen pairs of superfamilies, USSVM's robust accuracy is well above RSVM's.
    published: leads of 7 to 13 points, 9.0 on average
    rule: >-
      Reproduced if USSVM leads on all nine, by at least half the published mean. Same direction if the 95% interval of its
      mean lead lies above 0.
  pairs_rsvm:
    experiment: bental_scop
    item: Figure 7
    claim: On most pairs, USSVM's robust accuracy is more than 5 points above RSVM's.
    published: over 50% of the pairs
    rule: >-
      Reproduced if so on over 50% of the pairs. Same direction if the 95% interval of the mean lead, by the jackknife
      over the superfamilies, lies above 0.
  pairs_svm:
    experiment: bental_scop
    item: Figure 7
    claim: On most pairs, USSVM's robust accuracy is more than 15 points above the nominal SVM's.
    published: over 60% of the pairs
    rule: >-
      Reproduced if so on over 60% of the pairs. Same direction if the 95% interval of the mean lead, by the jackknife
      over the superfamilies, lies above 0.
