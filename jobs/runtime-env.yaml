# From the checkout's root: ray job submit --runtime-env jobs/runtime-env.yaml -- python jobs/NAME.py ...
# The job runs this checkout's code and recipes, over the dependencies that the nodes have.
# Put no secret here. Ray shows a runtime environment in its job list and its logs.
working_dir: .
py_modules: [platform/sandarbha]
excludes: [.git, /docs, /tests]  # and what .gitignore names
