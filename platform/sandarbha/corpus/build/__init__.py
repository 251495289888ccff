"""Running a build as Ray Data stages, with a cache that lets it resume.

`builder` is the entry point. It runs the `stages`, whose workers read files with `editions`.
"""
