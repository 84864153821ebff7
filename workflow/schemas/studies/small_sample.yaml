description: >-
  Whether a data set's signs help, at which number of training rows, and which of them the data contradict (Kato's
  Figure 1, Nakajima's Figure 2). For two classes or a numeric target. Features are standardised on each training set.
type: object
additionalProperties: false
x-formats: [table, libsvm, matrix, idx, sklearn, adult, cora, cora_terms]
x-needs-signs: true
x-jobs: {repeats: repeats, per_job: 2500}
x-resources: {mem_mb: 2000, runtime: 30}
properties:
  sizes:
    description: >-
      Numbers of training rows. A size above 80% of the rows, or one that the classes and groups do not allow, is left out
      and listed.
    type: array
    items: {type: integer, minimum: 2}
    minItems: 1
    uniqueItems: true
    default: [5, 10, 20, 50, 100, 200]
  repeats:
    description: >-
      Random draws for each size, stratified by class. The other rows are the test set; with groups, the rows of the other
      half of the groups.
    type: integer
    minimum: 2
    default: 200
  losses:
    description: The losses to compare. If empty, logistic for two classes and squared_error for a numeric target.
    type: array
    items: {type: string, enum: [hinge, smoothed_hinge, squared_hinge, logistic, squared_error, absolute_error]}
    uniqueItems: true
    default: []
  metrics:
    description: >-
      The measures; the first decides whether the signs help. If empty, roc_auc and accuracy for two classes, and rmse and
      mae for a numeric target.
    type: array
    items: {type: string, enum: [roc_auc, accuracy, prbep, rmse, mae]}
    uniqueItems: true
    default: []
  C:
    description: The weight of the loss, the same for every fit. The papers' λ is 1/(C n).
    type: number
    minimum: 1.0e-12
    maximum: 1.0e+12
    default: 1.0
  smoothing:
    description: The width of the smoothed hinge.
    type: number
    exclusiveMinimum: 0
    default: 1.0
  intercept:
    description: >-
      In the comparison, `free` is an intercept without penalty. `constant` is a feature of ones, penalised like the
      others, as the papers' objective requires.
    type: string
    enum: [free, constant]
    default: free
  bootstraps:
    description: Resamples of the rows, or of the groups, behind each weight's interval in the check of the signs.
    type: integer
    minimum: 40
    default: 1000
  max_rows:
    description: A test set, and the check of the signs, take a random sample of this many rows if there are more.
    type: integer
    minimum: 100
    default: 50000
  final_model:
    description: >-
      Whether to fit a sign-constrained model on all labelled rows, with the first loss, the given C and a free intercept.
      If null, only when the data set has a `predict` file.
    type: [boolean, "null"]
    default: null
