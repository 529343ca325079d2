//! The operations that change several owners. Each owner decides its own part; this is only the order of the steps.
//!
//! The page optimises the engine for size, so the steps of a message's usual way, here and in the owners, are marked for
//! inlining. Without the marks, `benches/queue.yaml` takes over a third longer in WebAssembly.

mod acknowledge;
mod admin;
mod arrive;
mod bridge;
mod connect;
mod consume;
mod crash;
mod deploy;
mod dispatch;
mod forward;
mod links;
mod migrate;
mod partition;
mod reconnect;
mod recover;
mod saf;
mod seed;
mod send;
mod shutdown;
mod store_failure;
mod store_writes;
mod transact;
mod undo;

use std::rc::Rc;

pub use seed::{Seed, SeededSubscription};
pub use undo::Removed;

use super::clock::{FollowUp, Timer};
use super::{Dialect, Engine, Event, Histogram, Interest, Notice, StoreWrite};
use crate::domain::{ServerId, Severity};

impl Engine {
    /// The next thing that an application must hear of in this instant. Call it until it gives None.
    #[inline]
    pub fn poll(&mut self) -> Option<Notice> {
        loop {
            self.settle();
            if let Some(notice) = self.sessions.next_notice(&mut self.env.clock) {
                return Some(notice);
            }
            let Some(session) = self.sessions.next_runnable() else {
                if self.cluster.any_is_stopping() {
                    self.watch_stopping_servers();
                }
                return None;
            };
            if let Some(notice) = self.begin_listener(session) {
                return Some(notice);
            }
        }
    }

    #[inline]
    fn settle(&mut self) {
        while let Some(follow_up) = self.env.clock.next_follow_up() {
            self.follow_up(follow_up);
        }
    }

    fn follow_up(&mut self, follow_up: FollowUp) {
        match follow_up {
            FollowUp::Dispatch(backlog) => self.dispatch(backlog),
            FollowUp::AdmitWaiters(quota) => self.admit_waiters(quota),
            FollowUp::WaitingCalls => self.resume_waiting_calls(),
        }
    }

    /// Moves the clock to an instant that no timer precedes.
    pub fn advance_clock(&mut self, to_ms: u64) {
        self.env.clock.advance(to_ms);
    }

    /// Moves the clock to the next timer and fires it.
    pub fn fire_timer(&mut self) {
        let Some(timer) = self.env.clock.next_timer() else { return };
        match timer {
            Timer::Boot(server) => self.finish_boot(server),
            Timer::Lease(server) => self.end_lease(server),
            Timer::Store(store) => self.tend_store(store),
            Timer::OutOfMemory(server) => self.run_out_of_memory(server),
            Timer::Stop(server) => self.go_on_stopping(server),
            Timer::Restart(server) => self.restart_server(server),
            Timer::PageIn(backlog) => self.destinations.finish_page_in(&mut self.env, backlog),
            Timer::Placements => self.place_services(),
            Timer::Release(backlog) => self.destinations.release_due(&mut self.env, backlog),
            Timer::ExpirationScan(member) => self.scan_for_expired(member),
            Timer::IncompleteWork(member) => self.expire_incomplete_work(member),
            Timer::Retry(backlog) => self.destinations.mark_dirty(&mut self.env.clock, backlog),
            Timer::StoreAndForward(member) => self.finish_forward(member),
            Timer::Outbox(session) => self.pump_outbox(session),
            Timer::Confirmation(session) => self.sessions.release_confirmations(&mut self.env.clock, session),
            Timer::Pipeline(session) => self.sessions.wake_listener(session),
            Timer::ReceiveTimeout(consumer) => self.sessions.end_receive(&mut self.env.clock, consumer, Ok(None)),
            Timer::ReconnectTimeout(connection) => self.time_out_parked_sends(connection),
            Timer::WaitingCalls => self.resume_waiting_calls(),
            Timer::Transaction(session) => self.time_out_transaction(session),
        }
    }

    pub fn set_dialect(&mut self, dialect: Dialect) {
        self.sessions.set_dialect(dialect);
    }

    pub fn set_interest(&mut self, interest: Interest) {
        self.env.set_interest(interest);
    }

    pub fn take_events(&mut self) -> Vec<Event> {
        self.env.journal.take_events()
    }

    pub fn take_writes(&mut self) -> Vec<StoreWrite> {
        self.env.stores.take_writes()
    }

    /// Begins a new interval for the charts. Gives the end-to-end latency in the one that ends.
    pub fn next_interval(&mut self) -> Histogram {
        self.destinations.restart_peaks();
        self.env.journal.take_interval_latency()
    }

    /// Begins the first, which keeps the peaks so far.
    pub fn begin_intervals(&mut self) {
        self.env.journal.take_interval_latency();
    }

    /// LAT-5.
    pub fn set_warm_up_ms(&mut self, warm_up_ms: u64) {
        self.env.journal.set_warm_up_ms(warm_up_ms);
    }

    /// LOAD-9. Factor 1 ends it.
    pub fn slow_down(&mut self, server: ServerId, factor: f64) {
        self.cluster.slow_down(&mut self.env, server, factor);
    }

    pub fn log(&mut self, severity: Severity, source: Rc<str>, text: String) {
        self.env.log(severity, source, text);
    }
}
