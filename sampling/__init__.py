"""Park and Cho's subject: drawing a sample cell by cell from a cube. Nothing here knows of trees.

Start with `designs`, which has the three designs. They draw from a `frame`, count a `cube`, and share the
sample among its cells by an `allocation`. The balanced design's cube is chosen within a `budget` of cells.
"""
