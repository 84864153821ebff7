description: >-
  Training time of the robust SVM's solvers against the number of items, on synthetic kernels.
x-formats: []
x-jobs: {each: [n_kernels]}
x-resources: {mem_mb: 3000, runtime: 60}
type: object
additionalProperties: false
properties:
  per_class:
    description: Items in each of the two classes. Once a solver reaches the time cap, it skips the larger sizes.
    type: array
    items: {type: integer, minimum: 1, maximum: 25000}
    minItems: 1
    uniqueItems: true
    default: [50, 100, 250, 500, 1000, 1500, 2000, 2500]
  n_kernels:
    description: The numbers of base kernels (L).
    type: array
    items: {type: integer, minimum: 1, maximum: 2000}
    minItems: 1
    uniqueItems: true
    default: [10, 50]
  noise:
    description: The law of the noise in the base kernels.
    type: string
    enum: [gaussian, uniform, beta]
    default: uniform
  dimensions:
    description: The range from which each data set's number of features is drawn.
    type: array
    items: {type: integer, minimum: 1, maximum: 10000}
    minItems: 2
    maxItems: 2
    default: [2, 100]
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
    description: The weight of the hinge loss.
    type: number
    exclusiveMinimum: 0
    maximum: 1.0e+12
    default: 10
  tol:
    description: The relative duality gap at which a fit stops.
    type: number
    minimum: 1.0e-10
    maximum: 0.1
    default: 1.0e-4
  solvers:
    description: The solvers to time. Without cvxpy, the rows of `socp` say that it was not run.
    type: array
    items: {type: string, enum: [auto, fss, socp]}
    minItems: 1
    uniqueItems: true
    default: [auto, fss, socp]
  time_cap:
    description: CPU seconds after which one fit by `fss` or `socp` is stopped.
    type: number
    exclusiveMinimum: 0
    maximum: 1.0e+7
    default: 15
  socp_max_entries:
    description: The largest problem given to `socp`, as L n (n + 1) / 2. It needs about 0.5 GB for each million.
    type: integer
    minimum: 1
    maximum: 50000000
    default: 3000000
  max_gigabytes:
    description: Cases whose base kernels need more memory are left out. At 2.6, all the default cases run, in a job of about 4 GB.
    type: number
    exclusiveMinimum: 0
    maximum: 10000
    default: 1
