//! Which addresses a sandbox may be connected to, after IANA's special-purpose registries.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

/// In rising order of danger.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Reach {
    Public,
    /// This machine, or a network that it is on. The operator can name a host that is.
    Private,
    /// It is no one host, or stands for this machine by accident.
    Never,
}

pub(super) fn reach_of(address: IpAddr) -> Reach {
    match address {
        IpAddr::V4(address) => of_version_4(address),
        IpAddr::V6(address) => of_version_6(address),
    }
}

fn of_version_4(address: Ipv4Addr) -> Reach {
    match address.octets() {
        // "This network", then multicast, the reserved block and broadcast.
        [0 | 224.., ..] => Reach::Never,
        _ if address.is_loopback() || address.is_private() || address.is_link_local() => {
            Reach::Private
        }
        _ if address.is_documentation() => Reach::Private,
        // Carrier-grade NAT, protocol assignments, benchmarking, and Azure's host agent.
        [100, 64..=127, ..] | [192, 0, 0, _] | [198, 18 | 19, ..] | [168, 63, 129, 16] => {
            Reach::Private
        }
        _ => Reach::Public,
    }
}

fn of_version_6(address: Ipv6Addr) -> Reach {
    let inner = |high: u16, low: u16| of_version_4((u32::from(high) << 16 | u32::from(low)).into());
    match address.segments() {
        _ if address.is_unspecified() || address.is_multicast() => Reach::Never,
        // Protocol assignments with Teredo, and the two blocks for documentation.
        [0x2001, ..0x200 | 0xdb8, ..] | [0x3fff, ..0x1000, ..] => Reach::Private,
        // IPv4 inside IPv6: mapped, NAT64, 6to4 and ISATAP.
        [0, 0, 0, 0, 0, 0xffff, high, low]
        | [0x64, 0xff9b, 0, 0, 0, 0, high, low]
        | [0x2002, high, low, ..]
        | [0x2000..0x4000, _, _, _, 0 | 0x200, 0x5efe, high, low] => inner(high, low),
        [0x2000..0x4000, ..] => Reach::Public,
        _ => Reach::Private,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(reach: Reach, addresses: &str) {
        for address in addresses.split_whitespace() {
            assert_eq!(reach_of(address.parse().unwrap()), reach, "{address}");
        }
    }

    #[test]
    fn this_machine_and_its_networks_are_private() {
        check(Reach::Private, "127.0.0.1 127.255.0.9 10.1.2.3 172.16.0.1 172.31.255.255");
        check(Reach::Private, "192.168.1.1 169.254.169.254 100.64.0.0 100.127.255.255");
        check(Reach::Private, "192.0.0.192 198.19.0.1 168.63.129.16 203.0.113.5");
        check(Reach::Private, "::1 fe80::1 fec0::1 fc00::1 fd00:ec2::254 2001:db8::1");
    }

    #[test]
    fn an_address_inside_another_is_judged_as_itself() {
        check(Reach::Private, "::ffff:127.0.0.1 ::127.0.0.1 ::ffff:0:10.0.0.1 64:ff9b::10.0.0.1");
        check(Reach::Private, "64:ff9b:1::1 2002:c0a8:101:: 2001::1 2a00::5efe:10.0.0.1");
        check(Reach::Never, "::ffff:0.0.0.0 64:ff9b::224.0.0.1");
        check(Reach::Public, "::ffff:8.8.8.8 64:ff9b::8.8.8.8 2002:808:808::");
    }

    #[test]
    fn what_is_no_one_host_is_never_reached() {
        check(Reach::Never, "0.0.0.0 0.1.2.3 224.0.0.1 240.0.0.1 255.255.255.255 :: ff02::1");
    }

    #[test]
    fn the_neighbours_of_those_ranges_are_public() {
        check(Reach::Public, "1.0.0.1 11.0.0.1 100.63.255.255 100.128.0.0 172.15.0.1 172.32.0.1");
        check(Reach::Public, "169.253.0.1 198.20.0.1 223.255.255.255 2001:200::1 2a04:4e42::1");
    }
}
