description: The keys that every data set has, whatever its format.
type: object
additionalProperties: false
required: [format]
properties:
  format:
    description: How the files are read. Each format adds keys of its own.
    type: string
  description:
    description: What the data are, for captions. Say so here if they are a substitute or synthetic.
    type: string
    default: ""
  substitute:
    description: Whether the data stand in for a paper's own, which marks every verdict that rests on them.
    type: boolean
    default: false
  credit:
    description: Who made the data.
    type: string
    default: ""
  path:
    description: >-
      The data file, relative to the working folder; `.gz`, `.bz2`, `.xz` and `.zip` are decompressed. Tables, FASTA and
      hits also take a list of files. Here and in every other key that names a file, a name under `downloads` stands
      for that download.
    type: [string, array]
    minLength: 1
    minItems: 1
    items: {type: string, minLength: 1}
  url:
    description: An address to download the data file from, instead of `path`.
    type: string
    pattern: "^https?://"
  sha256:
    description: The SHA-256 of the file at `url`, as downloaded.
    type: string
    pattern: "^[0-9a-fA-F]{64}$"
  content_sha256:
    description: The SHA-256 of the file at `url`, once decompressed.
    type: string
    pattern: "^[0-9a-fA-F]{64}$"
  downloads:
    description: >-
      Files to download, by file name, each with the addresses to try in order: `{url, sha256, content_sha256}`, where
      the hashes are optional. Without `path`, the downloads that no other key names are the data files.
    type: object
    additionalProperties:
      type: array
      items:
        type: object
        additionalProperties: false
        required: [url]
        properties:
          url: {description: The address., type: string, pattern: "^https?://"}
          sha256: {description: The SHA-256 of this address's file., type: string, pattern: "^[0-9a-fA-F]{64}$"}
          content_sha256: {description: The same once decompressed., type: string, pattern: "^[0-9a-fA-F]{64}$"}
  folder:
    description: The data set's folder under `data/downloads` and in a mirror, if not its name. Data sets may share one.
    type: string
    pattern: '^[^./\\][^/\\]*$'
  embedded:
    description: Whether file names refer to the data that ship with signfit, in `data/embedded`.
    type: boolean
    default: false
  encoding:
    description: The encoding of the data set's text files, such as `cp1252` or `utf-16`. A byte-order mark is skipped.
    type: string
    default: utf-8
  expect:
    description: Sizes that the prepared data must have. They verify a download whose bytes may vary.
    type: object
    additionalProperties: false
    properties:
      items: {description: The number of rows or sequences., type: integer, minimum: 1}
      features: {description: The number of features., type: integer, minimum: 1}
      positives:
        description: The number of positive items in each task.
        type: array
        items: {type: integer, minimum: 0}
