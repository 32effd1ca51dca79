//! Committing, proving and verifying. A change to the columns, `CONFIG` or Stwo's hashing is a new `FORMAT`.

use stwo::core::air::Component;
use stwo::core::channel::{Blake2sChannel, Channel};
use stwo::core::fields::m31::P;
use stwo::core::fri::FriConfig;
use stwo::core::pcs::{CommitmentSchemeVerifier, PcsConfig};
use stwo::core::poly::circle::CanonicCoset;
use stwo::core::poly::line::LinePoly;
use stwo::core::proof::StarkProof;
use stwo::core::utils::{MaybeOwned, bit_reverse_coset_to_circle_domain_order};
use stwo::core::vcs::blake2_hash::Blake2sHash;
use stwo::core::vcs_lifted::blake2_merkle::{Blake2sMerkleChannel, Blake2sMerkleHasher};
use stwo::prover::backend::simd::SimdBackend;
use stwo::prover::mempool::BaseColumnPool;
use stwo::prover::poly::circle::{CircleEvaluation, PolyOps};
use stwo::prover::poly::twiddles::TwiddleTree;
use stwo::prover::{CommitmentSchemeProver, CommitmentTreeProver};

use crate::air::Air;
use crate::columns::{Column, LOG_ROWS, Table, selectors};
use crate::statement::{Event, Statement};
use crate::witness::Witness;

const FORMAT: u32 = 1;
const LARGEST_PROOF: usize = 256 * 1024;

/// 12 bits of work and 24 queries at rate 1/16.
pub const CONFIG: PcsConfig = PcsConfig {
    pow_bits: 12,
    fri_config: FriConfig { log_blowup_factor: 4, log_last_layer_degree_bound: 0, n_queries: 24, fold_step: 1 },
    lifting_log_size: None,
};

/// The root of `selectors()`. Stwo accepts any tree 0, and zeroed selectors would switch constraints off.
pub const SELECTORS_ROOT: Root = [
    0xe5, 0x53, 0x32, 0xc0, 0x2a, 0xd8, 0xd1, 0xf5, 0xea, 0xb8, 0x9b, 0x93, 0x11, 0x9c, 0x96, 0xe8, 0xdf, 0xbf, 0x9e,
    0xd1, 0x08, 0x60, 0xb7, 0x50, 0x3c, 0x1f, 0x8d, 0xbd, 0x9c, 0x10, 0xa9, 0x9c,
];

pub type Root = [u8; 32];
pub type Proof = StarkProof<Blake2sMerkleHasher>;
type Tree = CommitmentTreeProver<SimdBackend, Blake2sMerkleChannel>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Invalid {
    Encoding,
    Parameters,
    Selectors,
    Commitment,
    Stark,
}

pub struct Prover {
    config: PcsConfig,
    twiddles: TwiddleTree<SimdBackend>,
}

impl Prover {
    pub fn new(config: PcsConfig) -> Self {
        let domain = CanonicCoset::new(LOG_ROWS + 1 + config.fri_config.log_blowup_factor).circle_domain();
        Self { config, twiddles: SimdBackend::precompute_twiddles(domain.half_coset) }
    }

    pub fn tree(&self, columns: Vec<Column>) -> Tree {
        let evaluation = |mut column: Column| {
            bit_reverse_coset_to_circle_domain_order(&mut column);
            CircleEvaluation::new(CanonicCoset::new(LOG_ROWS).circle_domain(), column.into_iter().collect())
        };
        let polynomials =
            SimdBackend::interpolate_columns(columns.into_iter().map(evaluation).collect(), &self.twiddles);
        let blowup = self.config.fri_config.log_blowup_factor;
        Tree::new(polynomials, blowup, &self.twiddles, true, None, &BaseColumnPool::new())
    }

    /// `None` where the constraints do not hold, which is Stwo's only error.
    pub fn prove(&self, air: Air, selectors: Vec<Column>, table: Table, witness: Witness) -> Option<Proof> {
        let trees = [selectors, table.into_columns(), witness.into_columns()].map(|columns| self.tree(columns));
        let mut channel = channel_for(self.config, &air.statement, &trees[1].commitment.root().0);
        let mut scheme = CommitmentSchemeProver::new(self.config, &self.twiddles);
        scheme.set_store_polynomials_coefficients();
        for tree in trees {
            scheme.commit_tree(MaybeOwned::Owned(tree), &mut channel);
        }
        stwo::prover::prove(&[&air.into_component()], &mut channel, scheme).ok()
    }
}

/// Stwo mixes no constant of the AIR by itself, so the whole statement goes in before any challenge is drawn.
fn channel_for(config: PcsConfig, statement: &Statement, commitment: &Root) -> Blake2sChannel {
    let mut channel = Blake2sChannel::default();
    config.mix_into(&mut channel);
    let transcript = [FORMAT].into_iter().chain(statement.transcript()).chain(commitment.map(u32::from));
    channel.mix_u32s(&transcript.collect::<Vec<_>>());
    channel
}

/// The trace commitment, or `None` for too many events.
pub fn commit(events: &[Event]) -> Option<Root> {
    Some(Prover::new(CONFIG).tree(Table::of(events)?.into_columns()).commitment.root().0)
}

/// The trace commitment and its proof, or `None` where there is no proof.
pub fn prove(statement: &Statement, events: &[Event]) -> Option<(Root, Vec<u8>)> {
    let table = Table::of(events)?;
    let witness = Witness::of(statement, &table);
    let proof = Prover::new(CONFIG).prove(Air::new(statement), selectors(), table, witness)?;
    Some((proof.commitments[1].0, encode(&proof)))
}

/// Stwo panics on some malformed proofs. The caller must count a panic as invalid.
pub fn verify(statement: &Statement, commitment: &Root, bytes: &[u8]) -> Result<(), Invalid> {
    let proof = decode(bytes).ok_or(Invalid::Encoding)?;
    let [selectors, table, _witness, _composition] = proof.commitments[..] else { return Err(Invalid::Encoding) };
    if proof.config != CONFIG {
        return Err(Invalid::Parameters);
    }
    if selectors != Blake2sHash(SELECTORS_ROOT) {
        return Err(Invalid::Selectors);
    }
    if table != Blake2sHash(*commitment) {
        return Err(Invalid::Commitment);
    }
    let component = Air::new(statement).into_component();
    let mut channel = channel_for(CONFIG, statement, commitment);
    let mut scheme = CommitmentSchemeVerifier::<Blake2sMerkleChannel>::new(CONFIG);
    for (root, log_sizes) in proof.commitments.iter().zip(component.trace_log_degree_bounds().iter()) {
        scheme.commit(*root, log_sizes, &mut channel);
    }
    stwo::core::verifier::verify(&[&component], &mut channel, &mut scheme, proof).map_err(|_| Invalid::Stark)
}

pub fn encode(proof: &Proof) -> Vec<u8> {
    postcard::to_allocvec(proof).expect("a proof always serialises")
}

/// Accepts one encoding of each proof. Serde alone would take trailing bytes and unreduced field elements.
fn decode(bytes: &[u8]) -> Option<Proof> {
    if bytes.len() > LARGEST_PROOF {
        return None;
    }
    let proof: Proof = postcard::from_bytes(bytes).ok()?;
    let fri = &proof.fri_proof;
    let constant = *fri.last_layer_poly.first()?;
    let folds = fri.inner_layers.iter().chain([&fri.first_layer]).flat_map(|layer| &layer.fri_witness);
    let reduced = (proof.sampled_values.iter().flatten().flatten().chain(folds).chain([&constant]))
        .flat_map(|value| value.to_m31_array())
        .chain(proof.queried_values.iter().flatten().flatten().copied())
        .all(|value| value.0 < P);
    // The last layer states its own size, which could otherwise disagree with its coefficients.
    let canonical = fri.last_layer_poly == LinePoly::new(vec![constant]) && encode(&proof) == bytes;
    (reduced && canonical).then_some(proof)
}
