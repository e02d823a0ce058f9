"""Controls on a function, beside a chart and its numbers.

explore      the function that users call
controls     a function's arguments as controls
state        all that a reader can change, as it is sent and stored
migration    the form that version 0.1 stored -> today's
answers      the function's view at any state
problems     an error -> words for the reader
core         `Explorer`: a request in, a reply out. It has no widgets and no threads
exports      a view as CSV, Markdown and SVG; `as_code` writes it as Python
offline      an explorer as one web page, with every answer in it
notebook     an explorer as a widget, and its saved picture; `background` works ahead for it

`explorer.js` draws an explorer on any host. `notebook.js` and `offline.js` each connect it to one.
"""
