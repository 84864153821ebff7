short: Nakajima et al. 2023
title: Stochastic Dual Coordinate Ascent for Learning Sign Constrained Linear Predictors
authors: Miya Nakajima, Rikuto Mochida, Yuya Takada and Tsuyoshi Kato
lead: nakajima_water

figures:
  # §6.2: the mean number of pieces in a line search.
  first_epoch_share: 0.01
  later_pieces: 2.5

claims:
  signs_help:
    experiment: nakajima_water
    item: Figure 2
    claim: Signs improve accuracy on all three water data sets, for all three losses.
    published: higher mean accuracy, with 5 to 100 training rows
    rule: >-
      A gain is clear if its 95% interval over the trials lies above 0. For each data set, reproduced if every loss has a
      clear gain over all sizes together, and a significant loss at no size. Same direction if the mean over the losses
      is a clear gain.
  fewer_rows:
    experiment: nakajima_water
    item: Figure 2
    claim: The fewer the training rows, the larger the gain.
    published: gain largest at small sizes
    rule: >-
      Take the gain over the smallest quarter of the sizes, minus any gain over the largest quarter. For each data set,
      reproduced if its 95% interval lies above 0 for every loss. Same direction if it does for the mean over the losses.
  exponential_rate:
    experiment: nakajima_rates
    item: Section 4
    claim: With a smooth loss, the exact SDCA converges exponentially.
    published: a guarantee, and no experiment
    rule: >-
      Count the epochs that take the gap from 1e-3 to 1e-6, plus one for rounding. Reproduced if, for every loss, going on
      to 1e-9 takes at most twice as many; a rate of 1/T would take a thousand times as many. Same direction if every
      run reaches 1e-9.
  quadratic_faster:
    experiment: nakajima_epoch_time
    item: Figure 3
    claim: The O(d²) update always runs faster than the O(d log d) update.
    published: faster at every d from 1e3 to 1e5
    timed: true
    rule: >-
      The O(d log d) update is the printed one, which sorts all d zeros. An update is faster if the other's mean epoch
      takes over 1.25 times as long, or is over the time cap. Reproduced if the O(d²) update is faster at every d. Same
      direction if at more than half of them.
  few_pieces:
    experiment: nakajima_epoch_time
    item: §6.2
    claim: A line search has far fewer pieces than there are features.
    published: about 1% of d in the first epoch, under 2.5 afterwards
    rule: >-
      As in the paper, an epoch after convergence has 0 pieces. Reproduced if the first epoch's mean is between 0.5% and 2%
      of d at every d, and the mean of epochs 2 to 20 over all d is under 2.5. Same direction if at every d the first
      epoch's mean is under 10% of d and the later mean is lower still.
