//! revm with nothing around it, for the long fuzz run. Hardhat's EVM is revm too, but records every instruction.
//! One request a line in, one line of JSON out. The other end is ../native.ts.
use revm::context::result::{ExecutionResult, ResultAndState};
use revm::context::{Context, TxEnv};
use revm::database::InMemoryDB;
use revm::primitives::{Address, Bytes, TxKind, U256, hardfork::SpecId};
use revm::state::{AccountInfo, Bytecode};
use revm::{DatabaseCommit, ExecuteEvm, MainBuilder, MainContext};
use std::error::Error;
use std::io::stdin;

const CHAIN_ID: u64 = 31_337;
const GAS_LIMIT: u64 = 16_000_000;

fn receipt(result: &ExecutionResult, block: U256) -> String {
    let logs = result.logs().iter().map(|log| {
        let topics: Vec<_> = log.topics().iter().map(|topic| topic.to_string()).collect();
        let (address, data) = (log.address, &log.data.data);
        format!(r#"{{"address":"{address:#x}","topics":{topics:?},"data":"{data}"}}"#)
    });
    let logs = logs.collect::<Vec<_>>().join(",");
    let created = result.created_address().unwrap_or_default();
    format!(r#"{{"logs":[{logs}],"blockNumber":"{block:#x}","contractAddress":"{created:#x}"}}"#)
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut evm = Context::mainnet()
        .with_db(InMemoryDB::default())
        .modify_cfg_chained(|config| {
            config.set_spec_and_mainnet_gas_params(SpecId::CANCUN);
            config.chain_id = CHAIN_ID;
            config.disable_nonce_check = true;
            // The router, a contract, sends transactions as the tokens' issuer.
            config.disable_eip3607 = true;
        })
        .build_mainnet();
    let mut bookmark = (InMemoryDB::default(), U256::ZERO);
    evm.ctx.block.number = U256::ONE;

    for line in stdin().lines() {
        let line = line?;
        let (database, block) = (&mut evm.ctx.journaled_state.database, &mut evm.ctx.block);
        match line.split(' ').collect::<Vec<_>>()[..] {
            ["bookmark"] => bookmark = (database.clone(), block.number),
            ["reset"] => (*database, block.number) = bookmark.clone(),
            ["code", address, code] => {
                let account = AccountInfo::from_bytecode(Bytecode::new_raw(code.parse()?));
                database.insert_account_info(address.parse()?, account);
            }
            [verb @ ("call" | "send"), time, from, to, data] => {
                block.timestamp = time.parse()?;
                let kind = if to.is_empty() { TxKind::Create } else { TxKind::Call(to.parse::<Address>()?) };
                let builder = TxEnv::builder().caller(from.parse()?).kind(kind).data(data.parse::<Bytes>()?);
                let transaction = builder.chain_id(Some(CHAIN_ID)).gas_limit(GAS_LIMIT).build_fill();
                let ResultAndState { result, state } = evm.transact(transaction)?;
                let output = result.output().cloned().unwrap_or_default();
                match (verb, result.is_success()) {
                    (_, false) => println!(r#"{{"revert":"{output}"}}"#),
                    ("call", true) => println!(r#"{{"value":"{output}"}}"#),
                    _ => println!(r#"{{"value":{}}}"#, receipt(&result, evm.ctx.block.number)),
                }
                if verb == "send" {
                    evm.ctx.journaled_state.database.commit(state);
                    evm.ctx.block.number += U256::ONE;
                }
                continue;
            }
            _ => return Err(format!("Unknown request: {line}").into()),
        }
        println!("{{}}");
    }
    Ok(())
}
