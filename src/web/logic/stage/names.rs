//! Shortens a name so that it keeps what tells it from the others.

use std::rc::Rc;

use jms_sandbox_core::sort::OrderBy;

/// More pieces than this could not be read as a name.
const MOST_FORKS: usize = 3;
/// No box is too narrow for a name of this many letters.
const SHORT: usize = 6;

/// Names that could be mistaken for each other.
#[derive(Default)]
pub struct Namesakes(Vec<Rc<str>>);

#[derive(Clone, Debug, PartialEq)]
pub struct Name {
    pub text: Rc<str>,
    /// The last bytes at which another name, the same until there, goes another way.
    forks: Vec<usize>,
}

impl FromIterator<Rc<str>> for Namesakes {
    fn from_iter<I: IntoIterator<Item = Rc<str>>>(names: I) -> Self {
        Self(names.into_iter().collect::<std::collections::BTreeSet<_>>().into_iter().collect())
    }
}

impl Namesakes {
    pub fn name(&self, text: Rc<str>) -> Name {
        let (mut alike, mut forks) = (&self.0[..], Vec::new());
        for (at, byte) in text.bytes().enumerate().take(if text.len() > SHORT { usize::MAX } else { 0 }) {
            let from = alike.partition_point(|other| other.as_bytes().get(at) < Some(&byte));
            let count = alike[from..].partition_point(|other| other.as_bytes().get(at) == Some(&byte));
            forks.extend((count < alike.len()).then_some(at));
            alike = &alike[from..from + count];
            if alike.len() < 2 {
                break;
            }
        }
        forks.drain(..forks.len().saturating_sub(MOST_FORKS));
        Name { text, forks }
    }
}

impl Name {
    /// `width` gives a letter's.
    pub fn shortened(&self, room: f64, width: &dyn Fn(char) -> f64) -> String {
        let letters: Vec<_> = self.text.char_indices().collect();
        if letters.iter().map(|&(_, letter)| width(letter)).sum::<f64>() <= room {
            return self.text.to_string();
        }
        let starts_word = |at: usize| {
            let (before, letter) = (letters[at - 1].1, letters[at].1);
            !before.is_alphanumeric() || (letter.is_uppercase() && !before.is_uppercase())
        };
        // The letters in the order in which they are kept: each fork, its word, and then outwards from there and from the ends.
        let (last, mut order) = (letters.len() - 1, Vec::new());
        for (rank, &fork) in self.forks.iter().rev().enumerate() {
            let fork = letters.partition_point(|&(at, _)| at <= fork) - 1;
            let start = (1..=fork).rev().find(|&at| starts_word(at)).unwrap_or(0);
            let end = (fork + 1..=last).find(|&at| starts_word(at)).unwrap_or(last + 1);
            order.push((rank, fork));
            order.extend((start..end).map(|at| (10 + at.abs_diff(fork) * (rank + 1), at)));
            order.extend((end..=last).map(|at| (100 + (at - end) * (rank + 1), at)));
        }
        // With a fork to read on from, a stub of the beginning or the end would only break the name up further.
        let ends = if self.forks.is_empty() { 100 } else { 1000 };
        order.extend((0..=last).flat_map(|at| [(ends + at, at), (ends + last - at, at)]));
        order.order_by_key(|&(rank, _)| rank);

        let (mut kept, dots) = (vec![false; letters.len()], width('…'));
        let mut used = dots;
        for (_, at) in order {
            let gaps_beside =
                [at.checked_sub(1), Some(at + 1)].map(|next| next.and_then(|next| kept.get(next)) == Some(&false));
            let more =
                width(letters[at].1) + dots * (gaps_beside.iter().filter(|is_gap| **is_gap).count() as f64 - 1.0);
            if !kept[at] && used + more <= room {
                (kept[at], used) = (true, used + more);
            } else if !kept[at] && !gaps_beside.iter().all(|is_gap| *is_gap) {
                break;
            }
        }
        let shown = |(at, &(_, letter)): (usize, &(usize, char))| match kept[at] {
            true => Some(letter),
            false => (at == 0 || kept[at - 1]).then_some('…'),
        };
        letters.iter().enumerate().filter_map(shown).collect()
    }
}

/// A member's name without its JMS server's, which the box around it gives.
pub fn without_host(member: &str, jms_server: &str) -> Rc<str> {
    member.replacen(&format!("{jms_server}@"), "", 1).into()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shortened(names: &[&str], room: usize) -> Vec<String> {
        let all: Namesakes = names.iter().map(|&name| name.into()).collect();
        names.iter().map(|&name| all.name(name.into()).shortened(room as f64, &|_| 1.0)).collect()
    }

    #[test]
    fn a_shortened_name_keeps_the_word_that_tells_it_apart() {
        let short = shortened(&["ops-jms-service-PaymentEventQueue", "ops-jms-service-ShipmentEventQueue"], 20);
        assert!(short[0].contains("Payment") && short[1].contains("Shipment"), "{short:?}");
    }

    #[test]
    fn names_that_differ_in_two_places_stay_apart_in_any_room_that_holds_both() {
        let names: Vec<_> =
            (0..9).map(|n| format!("warehouse{}-événements-inbound-region{}-queue", n / 3, n % 3)).collect();
        for room in 5..50 {
            let short = shortened(&names.iter().map(String::as_str).collect::<Vec<_>>(), room);
            assert!(short.iter().all(|name| name.chars().count() <= room), "{short:?}");
            assert_eq!(short.iter().collect::<std::collections::BTreeSet<_>>().len(), 9, "{short:?}");
        }
    }

    #[test]
    fn a_name_with_no_namesake_keeps_both_ends_and_one_that_fits_stays_whole() {
        assert_eq!([shortened(&["abcdefghijklmnop"], 7), shortened(&["orders"], 6)], [["abc…nop"], ["orders"]]);
    }

    #[test]
    fn a_member_s_label_drops_its_jms_server_and_keeps_its_module() {
        assert_eq!(
            [without_host("jms@ms1@orders", "jms@ms1"), without_host("shop!jms1@orders", "jms1")],
            ["orders".into(), "shop!orders".into()]
        );
    }
}
