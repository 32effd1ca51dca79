// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

import {Basis} from "../contracts/libraries/Basis.sol";
import {Record} from "../contracts/libraries/Record.sol";
import {Words} from "../contracts/libraries/Words.sol";
import {Cursor, Writer} from "../contracts/libraries/Writer.sol";
import {VM} from "./base/Cheats.sol";

/// @notice The assembly that writes and hashes entries does what Solidity's own encoders do.
/// @custom:halmos --default-bytes-lengths 0,1,31,32,33,65
contract Packing {
    using Record for Record.Head;

    Record.Head private head;

    /// @notice At each of the 32 widths, a field is the low bytes of its value, and spoils nothing on either side.
    /// @custom:quick
    function check_widths(uint8 before, uint256 value, bytes32 neighbour) external pure {
        for (uint256 size = 1; size <= 32; ++size) {
            (bytes memory buffer, Cursor cursor) = Writer.start(1 + size);
            bytes32[1] memory next = [neighbour];
            buffer = cursor.put(8, before).put(8 * size, value).finish(buffer);

            assert(buffer.length == 1 + size && uint8(buffer[0]) == before);
            for (uint256 i; i < size; ++i) assert(buffer[size - i] == bytes32(value)[31 - i]);
            assert(next[0] == neighbour);
        }
    }

    /// @dev Bytes are 0, 1, 31, 32, 33 or 65 long.
    /// @custom:quick
    function check_fields(address account, bytes calldata text, bool flag, bytes32 word) external pure {
        (bytes memory buffer, Cursor cursor) = Writer.start(200);
        buffer = cursor.put(account).put(text).put(flag).copy(text).put(word).finish(buffer);
        assert(keccak256(buffer) == keccak256(abi.encodePacked(account, text, flag, text, word)));
    }

    /// @notice Writing more than there was room for reverts.
    /// @custom:quick
    function check_overrun(bytes calldata text) external view {
        try this.writeInto(32, text) {
            assert(text.length <= 32);
        } catch {
            assert(text.length > 32);
        }
    }

    /// @custom:quick
    function check_words(bytes32 a, uint256 b, uint256 c, uint256 d, uint256 e, uint256 f) external pure {
        assert(Words.hash(b, a) == keccak256(abi.encode(b, a)));
        assert(Words.hash(a, b, c) == keccak256(abi.encode(a, b, c)));
        assert(Words.hash(a, b, c, d) == keccak256(abi.encode(a, b, c, d)));
        assert(Words.hash(a, b, c, d, e) == keccak256(abi.encode(a, b, c, d, e)));
        assert(Words.hash(a, b, c, d, e, f) == keccak256(abi.encode(a, b, c, d, e, f)));
    }

    /// @notice From any head, an entry has the header and the hash that docs/record.md gives.
    /// @dev The count has not reached 2^40 - 1.
    /// @custom:quick
    function check_chain(
        Record.Head memory old,
        uint32 time,
        uint40 number,
        Record.Kind kind,
        bytes32 subject,
        bytes memory body
    ) external {
        VM.assume(old.count < type(uint40).max);
        VM.warp(time);
        VM.roll(number);
        head = old;
        head.append(kind, subject, body);

        bytes memory entry = abi.encodePacked(old.count + 1, old.lastBlock, time, kind, body);
        assert(head.hash == bytes22(keccak256(abi.encodePacked(old.hash, bytes10(0), subject, keccak256(entry)))));
        assert(head.count == old.count + 1 && head.lastBlock == number);
    }

    /// @notice The width is 88 bits exactly when both amounts fit in that, and otherwise a whole word.
    /// @custom:quick
    function check_widthOf(uint256 a, uint256 b) external pure {
        assert(Basis.widthOf(a | b) == (a <= type(uint88).max && b <= type(uint88).max ? 88 : 256));
    }

    function writeInto(uint256 most, bytes calldata text) external pure returns (bytes memory) {
        (bytes memory buffer, Cursor cursor) = Writer.start(most);
        return cursor.put(text).finish(buffer);
    }
}
