description: >-
  One-against-one classification of protein structures whose coordinates are uncertain within their resolution, by the
  robust SVM and its baselines, each tuned by nested cross-validation.
x-formats: [structures]
x-precompute: [seed, n_kernels, perturbation, neighbours, sigma, rank, n_landmarks, checked_structures]
x-jobs: {repeats: jobs, per_job: 1}
x-resources: {mem_mb: 2500, runtime: 60}
type: object
additionalProperties: false
properties:
  n_kernels:
    description: Base kernels (L), each from one perturbed copy of all structures. Their mean is the nominal kernel.
    type: integer
    minimum: 1
    maximum: 2000
    default: 50
  perturbation:
    description: Each coordinate moves uniformly within this multiple of the structure's resolution, either way.
    type: number
    minimum: 0
    maximum: 10
    default: 0.5
  neighbours:
    description: Residues in a substructure, the central one included (l). The cost grows as its factorial.
    type: integer
    minimum: 2
    maximum: 6
    default: 4
  sigma:
    description: The width σ of the kernel's Gaussians, in Å.
    type: number
    exclusiveMinimum: 0
    maximum: 100
    default: 2
  rank:
    description: The rank of the fast kernel's approximation. Raise it if the page shows a large error.
    type: integer
    minimum: 1
    maximum: 1000
    default: 96
  n_landmarks:
    description: The substructures from which that approximation is built.
    type: integer
    minimum: 1
    maximum: 5000
    default: 500
  checked_structures:
    description: Structures between which the fast kernel is compared with the exact one.
    type: integer
    minimum: 2
    maximum: 100
    default: 8
  folds:
    description: Folds of the cross-validation; empty for leave-one-out. For each, the others choose C and ε.
    type: [integer, "null"]
    minimum: 3
    default: null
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
  solver_pairs:
    description: On how many pairs of classes `solvers` run.
    type: integer
    minimum: 0
    default: 1
  time_cap:
    description: CPU seconds after which one fit by `fss` or `socp` is stopped.
    type: number
    exclusiveMinimum: 0
    maximum: 1.0e+7
    default: 2
  socp_max_entries:
    description: The largest problem given to `socp`, as L n (n + 1) / 2. It needs about 0.5 GB for each million.
    type: integer
    minimum: 1
    maximum: 50000000
    default: 3000000
  jobs:
    description: The number of jobs among which the pairs of classes are shared.
    type: integer
    minimum: 1
    maximum: 1000
    default: 4
