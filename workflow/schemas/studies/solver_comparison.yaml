description: >-
  The sign-constrained solvers on one problem, without intercept: distance from a certified optimum against passes and
  against time (Kato's Figure 2). The signs are the data set's, or else those of each feature's covariance with the target.
type: object
additionalProperties: false
x-formats: [table, libsvm, matrix, idx, sklearn, adult, cora, cora_terms]
x-jobs: {each: [losses]}
x-resources: {mem_mb: 3000, runtime: 60}
properties:
  losses:
    description: >-
      One comparison for each. If empty: hinge and logistic for two classes, softmax for more, squared_error for a
      numeric target.
    type: array
    items:
      type: string
      enum: [hinge, smoothed_hinge, squared_hinge, logistic, squared_error, absolute_error, softmax, max_hinge, top_k_hinge]
    uniqueItems: true
    default: []
  solvers:
    description: The solvers to compare, each on the losses that it supports. If empty, all.
    type: array
    items:
      type: string
      enum: [auto, projected_gradient, frank_wolfe, pegasos, sdca, exact_sdca]
    uniqueItems: true
    default: []
  C:
    description: The weight of the loss. The papers' λ is 1/(C n).
    type: number
    minimum: 1.0e-12
    maximum: 1.0e+12
    default: 1.0
  smoothing:
    description: The width γ of the smoothed hinge.
    type: number
    exclusiveMinimum: 0
    default: 1.0
  scaling:
    description: >-
      `rows` scales each row to unit length. `columns_and_rows` first divides each column by its largest magnitude.
    type: string
    enum: [none, rows, columns_and_rows]
    default: none
  batch_sizes:
    description: Pegasos runs once with each mini-batch size.
    type: array
    items: {type: integer, minimum: 1}
    minItems: 1
    uniqueItems: true
    default: [10, 100]
  passes:
    description: Passes over the data for each of the papers' solvers.
    type: integer
    minimum: 1
    default: 100
  tol:
    description: The relative duality gap asked of `auto`, which also gives the certified optimum.
    type: number
    exclusiveMinimum: 0
    exclusiveMaximum: 1
    default: 1.0e-8
  max_iter:
    description: The most passes for `auto`. The page states the gap that was reached.
    type: integer
    minimum: 1
    default: 10000
