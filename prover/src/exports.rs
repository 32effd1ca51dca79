//! The WebAssembly interface. The host makes a fresh instance for each call, so nothing is ever freed.

use crate::{Event, Statement, Word};

/// Room for the input of one call.
#[unsafe(no_mangle)]
extern "C" fn alloc(length: usize) -> *mut u8 {
    vec![0; length].leak().as_mut_ptr()
}

/// Events in; the commitment out.
#[unsafe(no_mangle)]
unsafe extern "C" fn commit(input: *const u8, length: usize) -> *const u8 {
    let events = Event::read_all(unsafe { std::slice::from_raw_parts(input, length) }).unwrap();
    output(&crate::commit(&events).unwrap())
}

/// Statement and events in; commitment and proof out, or nothing where the constraints do not hold.
#[unsafe(no_mangle)]
unsafe extern "C" fn prove(input: *const u8, length: usize) -> *const u8 {
    let (statement, events) = unsafe { std::slice::from_raw_parts(input, length) }.split_at(Statement::BYTES);
    match crate::prove(&Statement::read(statement).unwrap(), &Event::read_all(events).unwrap()) {
        Some((commitment, proof)) => output(&[&commitment[..], &proof].concat()),
        None => output(&[]),
    }
}

/// Statement, commitment and proof in; `Valid` or the name of an `Invalid` out.
#[unsafe(no_mangle)]
unsafe extern "C" fn verify(input: *const u8, length: usize) -> *const u8 {
    let (statement, rest) = unsafe { std::slice::from_raw_parts(input, length) }.split_at(Statement::BYTES);
    let (commitment, proof) = rest.split_first_chunk::<{ Word::BYTES }>().unwrap();
    match crate::verify(&Statement::read(statement).unwrap(), commitment, proof) {
        Ok(()) => output(b"Valid"),
        Err(fault) => output(format!("{fault:?}").as_bytes()),
    }
}

/// The bytes, behind their length as a little-endian `u32`.
fn output(bytes: &[u8]) -> *const u8 {
    [&(bytes.len() as u32).to_le_bytes(), bytes].concat().leak().as_ptr()
}
