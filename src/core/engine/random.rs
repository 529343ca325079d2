//! Random streams and the one hash. Both give the same numbers on every platform and in every release.

use rand::SeedableRng;

pub type Stream = rand_xoshiro::Xoshiro256PlusPlus;

/// Each owner draws from its own stream, so that changing one setting disturbs no other draw.
pub fn stream(seed: u64, role: &str, owner: &str) -> Stream {
    Stream::seed_from_u64(stable_hash(&format!("{seed} {role} {owner}")))
}

/// 64-bit FNV-1a, with the high half folded in because its low bits mix poorly.
/// Stored messages lie where this sent them (UOO-6), so it must never change.
pub fn stable_hash(text: &str) -> u64 {
    let hash = text
        .bytes()
        .fold(0xcbf2_9ce4_8422_2325_u64, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3));
    hash ^ (hash >> 32)
}
