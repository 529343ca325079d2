//! Configuration, targeting rules, and their resolution into members and JNDI names.
