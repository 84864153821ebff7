description: LIBSVM's sparse text format, with a label and `INDEX:VALUE` pairs on each line.
type: object
additionalProperties: false
properties:
  target:
    description: How labels become the target. Without it, the larger of two labels is positive.
    type: object
    additionalProperties: false
    properties:
      positive_above:
        description: Positive means above this number, or above the `median` of the usable rows.
        type: [number, string]
      positive_below:
        description: Positive means below this number, or below the `median`.
        type: [number, string]
      positive:
        description: The classes that are positive. All others are negative, unless `negative` lists them.
        type: array
        minItems: 1
        items: {type: [string, number, boolean]}
      negative:
        description: The classes that are negative. Rows of a class in neither list are dropped.
        type: array
        minItems: 1
        items: {type: [string, number, boolean]}
      kind:
        description: Take the values as they are, as a `number` to predict or as the classes of a `multiclass` task.
        type: string
        enum: [number, multiclass]
  signs:
    description: >-
      A list with a sign (`"+"`, `"-"` or 0) for every feature; a mapping from indices, as the file writes them, to
      signs; or one sign for all.
    type: [array, object, string, integer]
  signs_file:
    description: A file of signs, instead of `signs`. It lists them in order, or has an index and a sign on each line.
    type: string
    minLength: 1
  index_base:
    description: The index of the first feature. Needed only where the file and the number of signs leave it open.
    type: integer
    enum: [0, 1]
  n_features:
    description: The number of features, if the last ones are zero in every row.
    type: integer
    minimum: 1
