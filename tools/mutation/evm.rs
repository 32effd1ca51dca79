//! revm with a switch for mutants. `blobhash(n)`, which no contract here uses, tells whether mutant `n` is on.
//! It also records what ran unmutated, so that a replay can tell whether a mutant would change any of it.
//! One request a line in, one line of JSON out. The other end is evm.ts.
use revm::bytecode::opcode::{BLOBHASH, JUMPDEST, POP, PUSH0, SWAP16};
use revm::context::result::ExecutionResult;
use revm::context::{Context, TxEnv};
use revm::database::{InMemoryDB, WrapDatabaseRef};
use revm::handler::{MainnetContext, MainnetEvm};
use revm::interpreter::interpreter::EthInterpreter;
use revm::interpreter::{Instruction, InstructionContext, InstructionExecResult};
use revm::primitives::{Address, B256, Bytes, HashSet, Log, TxKind, U256, hardfork::SpecId};
use revm::state::{AccountInfo, Bytecode, EvmState};
use revm::{DatabaseCommit, DatabaseRef, ExecuteEvm, MainBuilder, MainContext};
use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;
use std::error::Error;
use std::io::stdin;
use std::mem::take;
use std::rc::Rc;

const CHAIN_ID: u64 = 31_337;

type Host = MainnetContext<WrapDatabaseRef<Rc<InMemoryDB>>>;

thread_local! {
    /// Zero for none.
    static MUTANT: Cell<usize> = const { Cell::new(0) };
    /// The mutants whose switch has been read.
    static REACHED: RefCell<HashSet<usize>> = RefCell::default();
}

fn switch(context: InstructionContext<'_, Host, EthInterpreter>) -> InstructionExecResult {
    let stack = &mut context.interpreter.stack;
    let asked = stack.pop()?.saturating_to();
    if MUTANT.get() == 0 {
        REACHED.with_borrow_mut(|reached| reached.insert(asked));
    }
    assert!(stack.push(U256::from(asked == MUTANT.get())));
    Ok(())
}

#[derive(Clone, Default)]
struct Chain {
    database: Rc<InMemoryDB>,
    block: u64,
}

struct Call {
    chain: Chain,
    time: u64,
    transaction: TxEnv,
    is_sent: bool,
}

/// All that a test can learn of a call, then or later, but for the gas that it used.
#[derive(PartialEq)]
struct Effect {
    succeeded: bool,
    output: Option<Bytes>,
    logs: Vec<Log>,
    writes: BTreeSet<(Address, U256, U256)>,
    created: BTreeSet<(Address, B256)>,
}

impl Call {
    fn run(&self, evm: &mut MainnetEvm<Host>) -> (ExecutionResult, EvmState) {
        evm.ctx.journaled_state.database.0 = self.chain.database.clone();
        (evm.ctx.block.number, evm.ctx.block.timestamp) = (U256::from(self.chain.block + 1), U256::from(self.time));
        let done = evm.transact(self.transaction.clone()).expect("The transaction is not valid");
        (done.result, done.state)
    }

    fn effect(&self, result: &ExecutionResult, state: &EvmState) -> Effect {
        let kept = || state.iter().filter(|_| self.is_sent);
        let writes = kept().flat_map(|(address, account)| {
            account.changed_storage_slots().map(|(slot, value)| (*address, *slot, value.present_value))
        });
        let created = kept().filter(|(_, account)| account.is_created());
        Effect {
            succeeded: result.is_success(),
            output: result.output().cloned(),
            logs: result.logs().to_vec(),
            writes: writes.collect(),
            created: created.map(|(address, account)| (*address, account.info.code_hash)).collect(),
        }
    }
}

fn receipt(result: &ExecutionResult, block: u64) -> String {
    let logs = result.logs().iter().map(|log| {
        let topics: Vec<_> = log.topics().iter().map(|topic| topic.to_string()).collect();
        format!(
            r#"{{"address":"{:#x}","topics":{topics:?},"data":"{}","blockNumber":{block}}}"#,
            log.address, log.data.data
        )
    });
    let logs = logs.collect::<Vec<_>>().join(",");
    let (succeeded, gas) = (result.is_success(), result.tx_gas_used());
    let created = result.created_address().unwrap_or_default();
    let output = result.output().filter(|_| created.is_zero() || !succeeded).cloned().unwrap_or_default();
    format!(
        r#"{{"succeeded":{succeeded},"output":"{output}","gasUsed":{gas},"contractAddress":"{created:#x}","logs":[{logs}]}}"#
    )
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut chain = Chain::default();
    let mut evm = Context::mainnet()
        .with_db(WrapDatabaseRef(chain.database.clone()))
        .modify_cfg_chained(|config| {
            config.set_spec_and_mainnet_gas_params(SpecId::PRAGUE);
            config.chain_id = CHAIN_ID;
            config.limit_contract_code_size = Some(1 << 24);
            (config.disable_nonce_check, config.disable_eip3607) = (true, true);
        })
        .modify_block_chained(|block| block.gas_limit = u64::MAX)
        .build_mainnet();
    evm.instruction.insert_instruction(BLOBHASH, Instruction::new(switch), 0);
    // The build is barely optimized. With these free, it uses about as much gas as the shipped one.
    for opcode in (PUSH0..=SWAP16).chain([POP, JUMPDEST]) {
        evm.instruction.insert_gas(opcode, 0);
    }

    let mut snapshots = Vec::new();
    let mut recording: Vec<(Call, Effect, HashSet<usize>)> = Vec::new();
    let mut recordings = Vec::new();
    for line in stdin().lines() {
        match line?.split(' ').collect::<Vec<_>>()[..] {
            [verb @ ("call" | "send"), time, gas, from, to, data] => {
                let kind = if to.is_empty() { TxKind::Create } else { TxKind::Call(to.parse()?) };
                let builder = TxEnv::builder().caller(from.parse()?).kind(kind).data(data.parse()?);
                let transaction = builder.chain_id(Some(CHAIN_ID)).gas_limit(gas.parse()?).build_fill();
                let call = Call { chain: chain.clone(), time: time.parse()?, transaction, is_sent: verb == "send" };
                let (result, state) = call.run(&mut evm);
                println!("{}", receipt(&result, chain.block + 1));
                if MUTANT.get() == 0 {
                    let effect = call.effect(&result, &state);
                    recording.push((call, effect, REACHED.take()));
                }
                if verb == "send" {
                    Rc::make_mut(&mut chain.database).commit(state);
                    chain.block += 1;
                }
            }
            ["snapshot"] => {
                println!("{}", snapshots.len());
                snapshots.push(chain.clone());
            }
            ["revert", id] => {
                chain = snapshots.drain(id.parse::<usize>()?..).next().ok_or("No such snapshot")?;
                println!("null");
            }
            ["nonce", address] => println!("{}", chain.database.basic_ref(address.parse()?)?.unwrap_or_default().nonce),
            ["code", address, code] => {
                let address = address.parse()?;
                let nonce = chain.database.basic_ref(address)?.unwrap_or_default().nonce;
                let account = AccountInfo::from_bytecode(Bytecode::new_raw(code.parse()?)).with_nonce(nonce);
                Rc::make_mut(&mut chain.database).insert_account_info(address, account);
                println!("null");
            }
            ["load", address, slot] => {
                println!(r#""{}""#, B256::from(chain.database.storage_ref(address.parse()?, slot.parse()?)?));
            }
            ["store", address, slot, value] => {
                let database = Rc::make_mut(&mut chain.database);
                database.insert_account_storage(address.parse()?, slot.parse()?, value.parse()?)?;
                println!("null");
            }
            ["mutant", id] => {
                MUTANT.set(id.parse()?);
                recording.clear();
                println!("null");
            }
            ["keep"] => {
                let reached: BTreeSet<_> = recording.iter().flat_map(|(.., reached)| reached).collect();
                println!(r#"{{"id":{},"reached":{:?}}}"#, recordings.len(), Vec::from_iter(reached));
                recordings.push(take(&mut recording));
            }
            ["differs", id] => {
                let mut calls = recordings[id.parse::<usize>()?].iter();
                let differs = calls.any(|(call, effect, reached)| {
                    reached.contains(&MUTANT.get()) && {
                        let (result, state) = call.run(&mut evm);
                        call.effect(&result, &state) != *effect
                    }
                });
                println!("{differs}");
            }
            _ => return Err("Unknown request".into()),
        }
    }
    Ok(())
}
