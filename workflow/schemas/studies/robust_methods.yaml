description: >-
  Accuracy and training time of the robust SVM, the chance-constrained SVM and two ordinary SVMs on synthetic kernels,
  each tuned by nested cross-validation.
x-formats: []
x-jobs: {each: [noise], repeats: repeats, per_job: 10}
x-resources: {mem_mb: 3000, runtime: 60}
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
    description: Folds of the cross-validation. For each, the others choose C and ε.
    type: integer
    minimum: 3
    default: 5
  kappa:
    description: The radius κ of the uncertainty set.
    type: number
    minimum: 0
    maximum: 1.0e+6
    default: 1
  p:
    description: The norm of the uncertainty set; `.inf` is allowed.
    type: number
    minimum: 1
    default: 2
  C:
    description: The values of C from which nested cross-validation chooses.
    type: array
    items: {type: number, exclusiveMinimum: 0, maximum: 1.0e+12}
    minItems: 1
    uniqueItems: true
    default: [0.1, 1, 5, 10, 50, 100, 200, 500]
  epsilon:
    description: The same for the failure probability ε of the chance-constrained SVM.
    type: array
    items: {type: number, exclusiveMinimum: 0, maximum: 0.5}
    minItems: 1
    uniqueItems: true
    default: [0.05, 0.1, 0.15, 0.2, 0.25, 0.3, 0.35, 0.4, 0.45, 0.5]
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
  solvers:
    description: The paper's solvers with which to repeat the robust fit, for their time and agreement. Without cvxpy, the rows of `socp` say that it was not run.
    type: array
    items: {type: string, enum: [fss, socp]}
    uniqueItems: true
    default: [fss, socp]
  solver_repeats:
    description: On how many data sets of each noise law `solvers` run.
    type: integer
    minimum: 0
    default: 1
  time_cap:
    description: CPU seconds after which one fit by `fss` or `socp` is stopped.
    type: number
    exclusiveMinimum: 0
    maximum: 1.0e+7
    default: 4
  socp_max_entries:
    description: The largest problem given to `socp`, as L n (n + 1) / 2. It needs about 0.5 GB for each million.
    type: integer
    minimum: 1
    maximum: 50000000
    default: 3000000
