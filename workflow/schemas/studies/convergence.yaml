description: >-
  Objective error and duality gap of projected gradient and Frank-Wolfe against iterations (Tajima's Figures 3 and 4).
  Hinge loss, rows of unit length, no intercept. The signs are the data set's, or else those of each feature's covariance
  with the label.
type: object
additionalProperties: false
x-formats: [table, libsvm, matrix, idx, sklearn, adult, cora, cora_terms]
x-resources: {mem_mb: 3000, runtime: 30}
properties:
  lambdas_over_n:
    description: Values of λ, each to be divided by the number of rows. The default is the paper's grid.
    type: array
    items: {type: number, minimum: 1.0e-12, maximum: 1.0e+12}
    uniqueItems: true
    default: [1.0e-6, 1.0e-4, 1.0e-2]
  lambdas:
    description: Further values of λ, used as they are.
    type: array
    items: {type: number, minimum: 1.0e-12, maximum: 1.0e+12}
    uniqueItems: true
    default: [1.0e-6, 1.0e-4, 1.0e-2]
  iterations:
    description: Iterations to plot, at checkpoints on a logarithmic scale.
    type: integer
    minimum: 2
    default: 100
  reference_iterations:
    description: The paper's stand-in for the optimum is Frank-Wolfe's dual value after this many iterations.
    type: integer
    minimum: 1
    default: 1000
  tol:
    description: The relative duality gap asked of the certified optimum.
    type: number
    exclusiveMinimum: 0
    exclusiveMaximum: 1
    default: 1.0e-5
  max_iter:
    description: The most passes over the data for the certified optimum. The page states the gap that was reached.
    type: integer
    minimum: 1
    default: 10000
