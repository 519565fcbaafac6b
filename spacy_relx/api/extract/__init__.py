"""The `extract` command's twin: streaming documents through a pipeline, in resumable shards."""
