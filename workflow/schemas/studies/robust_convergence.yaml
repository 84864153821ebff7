description: >-
  The certified gap of the robust SVM's `fss` solver against its steps, with adaptive and with printed step sizes, on
  synthetic kernels with p = 2.
x-formats: []
x-resources: {mem_mb: 1000, runtime: 30}
type: object
additionalProperties: false
properties:
  cases:
    description: The problems to solve.
    type: array
    minItems: 1
    uniqueItems: true
    items:
      type: object
      additionalProperties: false
      required: [per_class, C]
      properties:
        per_class: {description: Items in each class., type: integer, minimum: 1, maximum: 5000}
        C: {description: The weight of the hinge loss., type: number, exclusiveMinimum: 0, maximum: 1.0e+12}
    default: [{per_class: 50, C: 1}, {per_class: 500, C: 10}]
  noise:
    description: The law of the noise in the base kernels.
    type: string
    enum: [gaussian, uniform, beta]
    default: uniform
  n_kernels:
    description: Base kernels (L).
    type: integer
    minimum: 1
    maximum: 2000
    default: 5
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
  tol:
    description: The relative duality gap at which a fit stops.
    type: number
    minimum: 1.0e-10
    maximum: 0.1
    default: 1.0e-8
  max_steps:
    description: Most steps for each kind of step size.
    type: object
    additionalProperties: false
    properties:
      adaptive: {description: With adaptive steps., type: integer, minimum: 1, default: 20000}
      printed: {description: With the printed constants., type: integer, minimum: 1, default: 3000}
    default: {}
