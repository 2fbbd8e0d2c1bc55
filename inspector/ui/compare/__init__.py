"""The main screen: a text, and how each family cuts it.

The screen is three classes, each built on the one before:

    LiveView       keeps the `Scene` in step with the text, the cursor and the mouse, and has the `Board` draw it
    ViewChoices    adds the actions that choose what is shown
    CompareScreen  adds the keys, and the actions that seek, list, explain and share

After a key, `LiveView._follow` hands the edit to the live comparison, `redraw` brings the scene up to date, and
`Board.paint` draws it. Only when the `Arranger` says so does `layout.arrange` give the widgets new places.
"""
