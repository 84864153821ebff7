short: Knebel et al. 2008
title: An SMO algorithm for the Potential Support Vector Machine
authors: Tilman Knebel, Sepp Hochreiter and Klaus Obermayer
lead: knebel_comparison

figures:
  # score is the cross-validated mean squared error; for arcene, the accuracy.
  table1:
    abalone:
      potential: {support: 71, seconds: 45, test_seconds: 0.89, score: 4.417}
      libsvm: {support: 1126, seconds: 5.2, test_seconds: 18, score: 4.419}
    space_ga:
      potential: {support: 86, seconds: 60, test_seconds: 1.0, score: 0.011}
      libsvm: {support: 2786, seconds: 34, test_seconds: 36, score: 0.010}
    heart:
      potential: {support: 9, seconds: 0.031, test_seconds: 0.12, score: 0.483}
      libsvm: {support: 131, seconds: 0.11, test_seconds: 5.5, score: 0.495}
    arcene:
      potential: {support: 83, seconds: 0.30, test_seconds: 0.33, score: 0.86}
      libsvm: {support: 79, seconds: 0.59, test_seconds: 1.6, score: 0.87}
  # [seconds, rows of Q]. The three signs switch dual steps, block updates and annealing.
  table2:
    abalone:
      smo+++: [45, 255]
      smo++-: [90, 1147]
      smo+-+: [1618, 260]
      smo+--: [1517, 982]
      smo-++: [101, 201]
      smo-+-: [85, 329]
      smo--+: [5850, 156]
      smo---: [4848, 182]
    space_ga:
      smo+++: [60, 427]
      smo++-: [82, 1351]
      smo+-+: [663, 373]
      smo+--: [623, 1282]
      smo-++: [60, 343]
      smo-+-: [56, 580]
      smo--+: [1214, 240]
      smo---: [1030, 300]
    arcene:
      smo+++: [0.30, 194]
      smo++-: [0.12, 195]
      smo+-+: [1.26, 192]
      smo+--: [0.51, 194]
      smo-++: [1.68, 188]
      smo-+-: [0.75, 191]
      smo--+: [27, 188]
      smo---: [13, 187]
  table3:
    adult:
      sizes: [1000, 2000, 3000, 4000, 5000, 6000, 7000, 8000, 9000, 10000]
      potential: [0.6, 3.1, 8.0, 17, 29, 45, 67, 96, 132, 166]
      q_rows: [76, 142, 166, 202, 226, 243, 270, 292, 329, 330]
      libsvm: [1, 3, 8, 9, 14, 20, 35, 42, 55, 63]
      accuracy: [0.79, 0.79]
  table4:
    adult:
      sizes: [10000, 20000, 30000, 40000]
      potential: [0.30, 0.58, 0.97, 1.48]
      libsvm: [3195, 6780, 9810, 12660]
      accuracy: [0.84, 0.79]

claims:
  table1_error:
    experiment: knebel_comparison
    item: Table 1
    claim: The P-SVM generalises about as well as libsvm.
    published: "P-SVM / libsvm. MSE: abalone 4.417 / 4.419, space_ga 0.011 / 0.010, heart 0.483 / 0.495. Accuracy: arcene 86% / 87%"
    rule: >-
      Reproduced if both errors are within 5% of the published ones, plus 0.0005 for rounding (accuracy: 5 points).
      Same direction if the P-SVM's error over libsvm's is at most 1.05 times the larger of 1 and the published ratio
      (accuracy: at most 5 points below libsvm's).
  table1_mean_error:
    experiment: knebel_comparison
    item: Table 1
    claim: On average, the P-SVM's cross-validated squared error is below libsvm's.
    published: on average; the five ratios in its Table 1 have a geometric mean of 0.82
    rule: >-
      Take the geometric mean of the ratio of the two errors over the regression data sets. Reproduced if it lies more
      than two standard errors, from the folds, below 1.
  table1_support:
    experiment: knebel_comparison
    item: Table 1
    claim: The P-SVM usually needs far fewer support vectors.
    published: "P-SVM / libsvm: abalone 71 / 1126, space_ga 86 / 2786, heart 9 / 131, arcene 83 / 79"
    rule: >-
      Same direction if the same method has fewer, counting the P-SVM's at the optimum. Reproduced if both counts are
      also within 25% of the published ones.
  table1_training:
    experiment: knebel_comparison
    item: Table 1
    claim: SMO's training time stands to libsvm's about as in the table, which the paper calls comparable or higher.
    published: "P-SVM's time over libsvm's: abalone 8.7, space_ga 1.8, heart 0.28, arcene 0.51"
    timed: true
    rule: >-
      Reproduced if both finished and the ratio of their times is within a factor of 5 of the published one, which allows
      for another machine and another libsvm. Otherwise, same direction if the same method is faster by over a quarter.
  table1_test:
    experiment: knebel_comparison
    item: Table 1
    claim: The P-SVM predicts much faster.
    published: "P-SVM's time over libsvm's: abalone 0.049, space_ga 0.028, heart 0.022, arcene 0.21"
    timed: true
    rule: &time_rule >-
      Same direction if the same method is faster by over a quarter. Reproduced if both finished, and the ratio of their
      times is also within a factor of 5 of the published one, which allows for another machine and another libsvm.
  cluster2x:
    item: Tables 1 and 2
    claim: On cluster2x the P-SVM has the lower error and fewer support vectors, and the full SMO is the fastest variant.
    published: MSE 0.1050 against 0.1187; 139 against 564 support vectors; 4.5 s against 4.9 to 184 s
    not_run: The authors' cluster2x data could not be found.
  cluster2a:
    item: Table 1
    claim: On cluster2a the P-SVM has the lower error.
    published: MSE 1.17 against 3.09; 149 against 130 support vectors
    not_run: The authors' cluster2a data could not be found.
  table2_fastest:
    experiment: knebel_variants
    item: Table 2
    claim: The full SMO, with dual steps, block updates and annealing, is the fastest variant, or as near to it as in the table.
    published: "Its time over the best other variant's: abalone 0.53, space_ga 1.07, arcene 2.5"
    timed: true
    rule: >-
      Reproduced if that ratio is at most 0.9, which is a lead beyond the noise of such a ratio, or at most 1.25 times the
      published ratio. Same direction if it is at most 1.25, so that no other variant is clearly faster.
  table2_blocks:
    experiment: knebel_variants
    item: Table 2
    claim: Block updates speed up every variant.
    published: Faster in all four pairs on each data set, by a factor of 4 to 58
    timed: true
    rule: >-
      Of the pairs of variants that differ only in this switch and that the time cap leaves comparable: reproduced if blocks
      are faster by over a quarter in all, same direction if in more than half.
  table2_annealing:
    experiment: knebel_variants
    item: Table 2
    claim: Annealing reduces the number of rows of Q that are computed.
    published: Fewer rows in all four pairs on abalone and space_ga; no effect on arcene, which is not judged
    rule: >-
      Of the pairs of variants that differ only in this switch and that both finished: same direction if annealing needs
      fewer rows in more than half. Reproduced if it does in all, and the full SMO saves at least half the published
      factor (4.5 on abalone, and 3.2 on space_ga).
  table3_time:
    experiment: knebel_scaling_rbf
    item: Table 3
    claim: With an RBF kernel on adult, SMO takes about twice as long as libsvm.
    published: 166 s against 63 s at 10,000 items, a ratio of 2.6
    timed: true
    rule: *time_rule
  table3_rows:
    experiment: knebel_scaling_rbf
    item: Table 3
    claim: SMO computes few rows of Q.
    published: 330 at 10,000 items
    rule: At the largest size, reproduced if within 25% of the published count; same direction if below a tenth of Q's rows.
  table3_accuracy:
    experiment: knebel_scaling_rbf
    item: Table 3
    claim: Both methods are equally accurate with that kernel.
    published: 79% for both
    rule: Reproduced if both are within 2 points of 79%; same direction if within 2 points of each other.
  table4_time:
    experiment: knebel_scaling_dyadic
    item: Table 4
    claim: In dyadic mode on adult, SMO is thousands of times faster than libsvm with a linear kernel.
    published: 0.30 s against 3,195 s at 10,000 items
    timed: true
    rule: >-
      At the paper's smallest size, with a run over the cap counted as the cap: reproduced if libsvm takes 1,000 times as
      long or more. Same direction if it takes over a quarter longer.
  table4_growth:
    experiment: knebel_scaling_dyadic
    item: Table 4
    claim: In dyadic mode, SMO's work, and so its time, is about proportional to the number of items.
    published: 0.30, 0.58, 0.97 and 1.48 s for 10,000 to 40,000 items, an exponent of 1.14
    rule: >-
      SMO's work is the number of items times the rows of Q that it computes; times this short follow the processor's
      cache. Fit it as a power of the size, over at least three sizes. Reproduced if the exponent is 0.7 to 1.3; same
      direction if it is 0.5 to 1.5.
  table4_libsvm_growth:
    experiment: knebel_scaling_dyadic
    item: Table 4
    claim: With a linear kernel, libsvm's time is about proportional to the number of items too.
    published: 3,195, 6,780, 9,810 and 12,660 s, an exponent of 1.0
    timed: true
    rule: >-
      Fit its time as a power of the size, over at least three sizes within the cap. Reproduced if the exponent is 0.7 to
      1.3; same direction if it is 0.5 to 1.5.
  table4_accuracy:
    experiment: knebel_scaling_dyadic
    item: Table 4
    claim: The dyadic P-SVM is accurate on adult.
    published: 84%
    rule: Reproduced if within 2 points of 84%; same direction if above the 79% published for libsvm.
  table4_libsvm_accuracy:
    experiment: knebel_scaling_dyadic
    item: Table 4
    claim: libsvm with a linear kernel is less accurate than the dyadic P-SVM.
    published: 79%
    rule: >-
      Same direction if it is over two standard errors below the P-SVM's accuracy; reproduced if also within 2 points of
      79%. Where libsvm is over the cap, the certified optimum of its problem takes its place.
