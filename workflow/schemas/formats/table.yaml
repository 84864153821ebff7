description: A table with a row a sample and named columns, as CSV, TSV or xlsx.
type: object
additionalProperties: false
required: [target]
properties:
  target:
    description: >-
      The column to predict, and at most one rule. A bare column name serves for 0/1, yes/no or true/false, for a number,
      and for three or more classes.
    type: [object, string]
    additionalProperties: false
    required: [column]
    properties:
      column:
        description: The column's name.
        type: string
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
      For each column whose effect is known, `"+"` or `"-"`: towards the positive class, or the larger target. Other
      columns are free. A split column takes `{above: SIGN, below: SIGN}`, and a categorical one a sign for each
      category. A single sign applies to every column.
    type: [object, string, integer]
  features:
    description: The columns to learn from. By default, all that hold numbers or are `categorical`, but for the target, `id`, `groups` and `ignore`.
    type: array
    items: {type: string}
    minItems: 1
  ignore:
    description: Columns that are not features, such as a running number.
    type: array
    items: {type: string}
  categorical:
    description: Columns of categories. Each category becomes a 0/1 feature.
    type: array
    items: {type: string}
  transforms:
    description: >-
      For a column, one of `log`, `{log_offset: C}` for log(x + C), `{split_at: V}` for the two features max(0, x − V)
      and max(0, V − x), or `{codes: {TEXT: NUMBER}}`.
    type: object
    additionalProperties:
      type: [string, object]
      additionalProperties: false
      properties:
        log_offset: {description: Added before the logarithm is taken., type: number}
        split_at: {description: The value at which to split., type: number}
        codes: {description: A number for each text., type: object, additionalProperties: {type: number}}
  keep:
    description: >-
      Row filters. For a column, the values to keep, or `{min: A, max: B}` with both ends included. A missing cell
      passes no range.
    type: object
    additionalProperties:
      type: [object, array, string, number, boolean]
      items: {type: [string, number, boolean]}
      additionalProperties: false
      properties:
        min: {description: The smallest value kept., type: number}
        max: {description: The largest value kept., type: number}
  id:
    description: The column that names each row. By default a row is named by its line number.
    type: string
  groups:
    description: A column, such as the site, whose equal values stay on one side of every split.
    type: string
  predict:
    description: A second table with the same feature columns, whose rows a final model predicts.
    type: string
    minLength: 1
  missing:
    description: Cells that mean "no value", besides empty ones, NA, N/A, NaN, null, a dash and spreadsheet errors.
    type: array
    items: {type: [string, number]}
    default: []
  above_range:
    description: Words for a value too high to measure. They are above any threshold of the target, and missing elsewhere.
    type: array
    items: {type: [string, number]}
    default: [TNTC]
  below_range:
    description: Words for a value too low to measure. They are below any threshold of the target, and missing elsewhere.
    type: array
    items: {type: [string, number]}
    default: [ND, n.d., BDL, <LOD, <LOQ, <DL]
  censored:
    description: >-
      How a feature or numeric target reads `<x` and `>x`: `limit` as x; `half` as x/2 and x; `drop` as missing.
    type: string
    enum: [limit, half, drop]
    default: limit
  decimal:
    description: The decimal mark of numbers written as text.
    type: string
    enum: [".", ","]
    default: "."
  thousands:
    description: The mark between groups of three digits. Spaces and apostrophes are always understood.
    type: string
    enum: ["", ",", "."]
    default: ""
  delimiter:
    description: The character between cells. By default, whichever of tab, semicolon, comma and space divides the header.
    type: string
    pattern: '^(.|tab|\\t)$'
  sheet:
    description: The workbook's sheet. By default, the one that has the columns named here.
    type: string
  predict_sheet:
    description: The same for the `predict` file.
    type: string
  columns:
    description: Names for the columns of a file that has no header. They apply to the `predict` file too.
    type: array
    items: {type: string}
    minItems: 2
  skip_lines:
    description: Lines of the data file that are not data, such as a row of units, numbered as an editor shows them.
    type: array
    items: {type: integer, minimum: 1}
    default: []
