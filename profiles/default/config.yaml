# Each rule declares its threads, memory and runtime. Override them here with `set-threads` and `set-resources`.
scheduler: greedy
keep-going: true
# A killed run resumes by itself: unfinished jobs run again, and the Snakefile holds a lock that dies with the process.
rerun-incomplete: true
nolock: true
