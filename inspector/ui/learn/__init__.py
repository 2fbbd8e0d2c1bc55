"""The screens that teach: the tour, Train and Dial."""
