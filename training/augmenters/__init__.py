"""More training sentences from the labelled ones (Zhang and Zhang, sections 3.1 and 5.1).

`catalogue` opens an augmenter by name; `fold` runs it on a training fold, with the discriminator.
"""
