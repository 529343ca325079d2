//! WebLogic's delivery rules, one file a family, and the simulated clients and puzzles that rest on them.

mod clients;
mod exp;
mod flow;
mod limits;
mod pause;
mod prod;
mod puzzles;
mod quo;
mod red;
mod seeded;
mod sort;
mod stat;
mod uoo;
mod uow;
