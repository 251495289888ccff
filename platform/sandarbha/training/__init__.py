"""The one training loop that translators, retrievers and labellers share.

A product describes what to train as a `task.Task`. `run.Run` starts the workers and publishes the model. On each
worker, `loop.TrainingLoop` takes batches from `schedule`, steps the model through `engine`, and scores it with
`dev_evaluation`. `settings` and `sweep` define the keys of a recipe, the YAML file that describes a run.
"""
