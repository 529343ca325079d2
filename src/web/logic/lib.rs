//! The page's logic that needs no browser. It cannot name one either: natively, this package links none.
