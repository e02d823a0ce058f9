"""From a result to what a reader sees.

reading, frames   a result -> `Data`: labelled series of exact points
plans, verdicts   a plan's table -> cells of advice that know their ties and their leads
view              `Data` and how it is read -> `View`: its words and its table
graphs, grids     `View` -> `Layout`: marks, axes and a legend, for one width
markup            `Layout` -> HTML with inline SVG, for the screen
picture, charts   `Layout` -> matplotlib, for `plot` and for files
controls, bench   a function's settings, and its `View` at any of them
explorer, page    the controls live in a notebook, or in a file with no Python
"""
