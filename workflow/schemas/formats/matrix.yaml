description: Numbers separated by white space, a sample on each line, without a header.
type: object
additionalProperties: false
required: [labels]
properties:
  labels:
    description: A file with one numeric label a line, in the same order.
    type: string
    minLength: 1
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
