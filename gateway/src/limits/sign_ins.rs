//! Counts failed sign-ins by the address that they came from.
//!
//! Agents and people can share an address, above all loopback. So the count never stands in the
//! way of a good token or session.

use std::net::{IpAddr, Ipv6Addr};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use quick_cache::unsync::Cache;

use crate::Gateway;

const WINDOW: Duration = Duration::from_mins(1);
const ADDRESSES_REMEMBERED: usize = 10_000;

#[derive(Debug)]
pub(super) struct Failures(Mutex<Cache<IpAddr, Window>>);

#[derive(Clone, Copy, Debug)]
struct Window {
    began: Instant,
    failures: u64,
}

impl Default for Failures {
    fn default() -> Self {
        Self(Mutex::new(Cache::new(ADDRESSES_REMEMBERED)))
    }
}

impl Failures {
    /// Returns the number of failures that the present window has.
    fn note(&self, address: IpAddr, now: Instant) -> u64 {
        let (mut windows, network) = (self.windows(), network_of(address));
        let open = windows.get(&network).copied().filter(|it| it.time_left(now).is_some());
        let Window { began, failures } = open.unwrap_or(Window { began: now, failures: 0 });
        windows.insert(network, Window { began, failures: failures + 1 });
        failures + 1
    }

    fn pause(&self, address: IpAddr, most: u64, now: Instant) -> Option<Duration> {
        self.windows().get(&network_of(address)).filter(|it| it.failures >= most)?.time_left(now)
    }

    fn windows(&self) -> MutexGuard<'_, Cache<IpAddr, Window>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Window {
    fn time_left(&self, now: Instant) -> Option<Duration> {
        WINDOW.checked_sub(now.duration_since(self.began))
    }
}

impl Gateway {
    /// How long an address may not try a sign-in link or a provider, not even with a good one.
    ///
    /// Loopback always may, or any agent could lock out the people at this machine.
    pub fn sign_in_lockout(&self, address: IpAddr) -> Option<Duration> {
        self.sign_in_pause(address).filter(|_| !address.is_loopback())
    }

    /// Returns how long to pause, if the address had already used up its failures.
    pub fn note_failed_sign_in(&self, address: IpAddr) -> Option<Duration> {
        let pause = self.sign_in_pause(address);
        let failures = self.0.allowances.sign_ins.note(address, Instant::now());
        if failures == self.limits().failed_sign_ins {
            tracing::warn!(%address, failures, "too many sign-ins from one address have failed");
        }
        pause
    }

    fn sign_in_pause(&self, address: IpAddr) -> Option<Duration> {
        self.0.allowances.sign_ins.pause(address, self.limits().failed_sign_ins, Instant::now())
    }
}

/// One IPv6 host has a whole /64 to choose its address from.
fn network_of(address: IpAddr) -> IpAddr {
    match address {
        IpAddr::V4(_) => address,
        IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() >> 64 << 64).into(),
    }
}

#[cfg(test)]
mod tests {
    use std::net::Ipv4Addr;

    use super::*;

    #[test]
    fn failures_count_for_a_network_and_for_a_minute() {
        let (failures, start) = (Failures::default(), Instant::now());
        let address = |text: &str| text.parse::<IpAddr>().unwrap();
        failures.note(address("2001:db8::1"), start);
        assert_eq!(failures.pause(address("2001:db8::1"), 2, start), None);
        failures.note(address("2001:db8::2"), start);

        let (soon, later) = (start + WINDOW / 4, start + WINDOW * 2);
        assert_eq!(failures.pause(address("2001:db8::3"), 2, soon), Some(WINDOW / 4 * 3));
        assert_eq!(failures.pause(address("2001:db8:0:1::3"), 2, soon), None);
        assert_eq!(failures.pause(address("2001:db8::3"), 2, later), None);
        assert_eq!(failures.note(address("2001:db8::3"), later), 1);
    }

    #[test]
    fn only_so_many_addresses_are_remembered() {
        let failures = Failures::default();
        for address in 0..30_000 {
            failures.note(Ipv4Addr::from_bits(address).into(), Instant::now());
        }
        assert!(failures.windows().len() <= ADDRESSES_REMEMBERED);
    }
}
