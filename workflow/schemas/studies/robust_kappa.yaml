description: >-
  Test errors of the robust, mean-kernel and nominal SVM against the radius κ of the uncertainty set, on synthetic
  kernels.
x-formats: []
x-jobs: {each: [noise], repeats: repeats, per_job: 10}
x-resources: {mem_mb: 1500, runtime: 30}
type: object
additionalProperties: false
properties:
  noise:
    description: The laws of the noise in the base kernels.
    type: array
    items: {type: string, enum: [gaussian, uniform, beta]}
    minItems: 1
    uniqueItems: true
    default: [gaussian, uniform, beta]
  repeats:
    description: Data sets for each noise law.
    type: integer
    minimum: 1
    default: 10
  per_class:
    description: Items in each of the two classes.
    type: integer
    minimum: 3
    maximum: 5000
    default: 250
  n_kernels:
    description: Base kernels (L).
    type: integer
    minimum: 1
    maximum: 2000
    default: 200
  dimensions:
    description: The range from which each data set's number of features is drawn.
    type: array
    items: {type: integer, minimum: 1, maximum: 10000}
    minItems: 2
    maxItems: 2
    default: [2, 100]
  folds:
    description: Folds of the cross-validation.
    type: integer
    minimum: 2
    default: 5
  kappa:
    description: The radii, each used both to train and to draw the test kernels.
    type: array
    items: {type: number, minimum: 0, maximum: 1.0e+6}
    minItems: 1
    uniqueItems: true
    default: [0, 0.1, 0.2, 0.3, 0.5, 1, 1.5, 2, 2.5, 3, 3.5, 4, 5]
  p:
    description: The norm of the uncertainty set; `.inf` is allowed.
    type: number
    minimum: 1
    default: 2
  C:
    description: The weight of the hinge loss.
    type: number
    exclusiveMinimum: 0
    maximum: 1.0e+12
    default: 100
  n_draws:
    description: Test kernels drawn from the uncertainty set (R).
    type: integer
    minimum: 1
    maximum: 100000
    default: 100
  tol:
    description: The relative duality gap at which a fit stops.
    type: number
    minimum: 1.0e-10
    maximum: 0.1
    default: 1.0e-4
