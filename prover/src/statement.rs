//! What the host hands over. Every value crosses as a 32-byte big-endian word, as in the EVM.

pub const MAX_EVENTS: usize = 64;
pub const LIMBS: usize = 16;
pub const LIMB_BITS: usize = 16;
pub const RECIPIENTS: usize = 4;

/// 256 bits in 16-bit limbs, low first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Word(pub [u16; LIMBS]);

impl Word {
    pub const BYTES: usize = 32;
    pub const ZERO: Self = Self([0; LIMBS]);

    fn read<const N: usize>(bytes: &[u8]) -> Option<[Self; N]> {
        let (words, []) = bytes.as_chunks::<{ Self::BYTES }>() else { return None };
        let words: &[_; N] = words.try_into().ok()?;
        Some(words.map(|word| Self(std::array::from_fn(|i| u16::from_be_bytes([word[30 - 2 * i], word[31 - 2 * i]])))))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Transfer,
    Approval,
    Delegate,
    Native,
    Other,
}

impl Kind {
    pub const ALL: [Self; 5] = [Self::Transfer, Self::Approval, Self::Delegate, Self::Native, Self::Other];
}

#[derive(Clone, Copy, Debug)]
pub struct Event {
    pub kind: Kind,
    pub token: Word,
    pub from: Word,
    pub to: Word,
    pub amount: Word,
}

impl Event {
    const BYTES: usize = 5 * Word::BYTES;

    pub fn read_all(bytes: &[u8]) -> Option<Vec<Self>> {
        let read = |event| {
            let [kind, token, from, to, amount] = Word::read(event)?;
            Some(Self { kind: *Kind::ALL.get(usize::from(kind.0[0]))?, token, from, to, amount })
        };
        bytes.chunks(Self::BYTES).map(read).collect()
    }
}

/// The public side of a proof, apart from the trace commitment.
#[derive(Clone, Copy, Debug)]
pub struct Statement {
    /// Policy hash, chain id, reference kind and reference hash: bound to the proof, and read by no constraint.
    pub labels: [Word; 4],
    pub account: Word,
    pub asset: Word,
    pub recipients: [Word; RECIPIENTS],
    /// Zero where the policy declares none.
    pub implementation: Word,
    pub min: Word,
    pub max: Word,
    pub allow_delegatecall: bool,
}

impl Statement {
    pub const BYTES: usize = 14 * Word::BYTES;

    pub fn read(bytes: &[u8]) -> Option<Self> {
        let [l0, l1, l2, l3, account, asset, r0, r1, r2, r3, implementation, min, max, allow] = Word::read(bytes)?;
        Some(Self {
            labels: [l0, l1, l2, l3],
            account,
            asset,
            recipients: [r0, r1, r2, r3],
            implementation,
            min,
            max,
            allow_delegatecall: allow != Word::ZERO,
        })
    }

    pub fn has_implementation(&self) -> bool {
        self.implementation != Word::ZERO
    }

    /// Every field, at a fixed length, for the Fiat-Shamir channel.
    pub(crate) fn transcript(&self) -> impl Iterator<Item = u32> {
        // No `..`, so that a new field cannot be left unbound.
        let Self { labels, account, asset, recipients, implementation, min, max, allow_delegatecall } = *self;
        let words = labels.into_iter().chain([account, asset]).chain(recipients).chain([implementation, min, max]);
        words.flat_map(|word| word.0).map(u32::from).chain([allow_delegatecall.into()])
    }
}
