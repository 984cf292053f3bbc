"""One run across two engines: the steps that are not built in go to the operator's mlir-opt.

A crossing sends the payload there in generic form, and merges what comes back into the ops that are
here, so that handles, the trace and the checks go on. docs/delegation.md has the rules.
"""
