"""From a result to what a reader sees.

result_to_data        any result -> `Data`, with `dataframes` for tables
data                  `Data`: labelled series of exact points; and `Look`: the options of a chart
view                  `Data` and a `Look` -> `View`: its words and its table
layout/               `View` -> `Layout`: what is drawn where, for one width
markup                `Layout` -> HTML with inline SVG, for the screen
picture               `Layout` -> matplotlib, for `plot` and for saved notebooks
plotting              `plot`
document              blocks of text and charts -> a page, as HTML, Markdown or text
explorer/             controls on a function, in a notebook, the app, a saved page or the site
"""
