"""Running a build as Ray Data stages, with a cache that lets it resume."""
