//! Questions that take more than a look at one run: goals, comparisons, sweeps and rehearsals, and the drawings and the one-page
//! report that answer them.

pub mod compare;
pub mod differences;
pub mod drawing;
pub mod figure;
pub mod goals;
pub mod one_page;
pub mod rehearsal;
pub mod sweep;
pub mod values;
