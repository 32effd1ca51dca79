// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

/// @notice Asks many views at one block, and says which. It is never deployed: clients run its creation in `eth_call`.
contract Gatherer {
    struct View {
        address target;
        bytes data;
    }

    struct Answer {
        bool answered;
        bytes data;
    }

    /// @dev Each view gets all of this or is not asked, so that its answer does not depend on the views before it.
    uint256 private constant GAS_EACH = 4_000_000;
    uint256 private constant GAS_KEPT = 2_000_000;
    uint256 private constant LARGEST_CODE = 24_576;
    uint256 private constant GAS_PER_BYTE_OF_CODE = 200;

    error Gathered(uint256 blockNumber, uint256 time, Answer[] answers);

    constructor(View[] memory views) {
        Answer[] memory answers = new Answer[](views.length);
        for (uint256 i; i < views.length && gasleft() > GAS_EACH + GAS_KEPT; ++i) {
            // slither-disable-next-line calls-loop,return-bomb: it runs only in `eth_call`
            (answers[i].answered, answers[i].data) = views[i].target.staticcall{gas: GAS_EACH}(views[i].data);
        }
        bytes memory reply = abi.encodeWithSelector(Gathered.selector, block.number, block.timestamp, answers);
        // What a creation returns counts as code. A reply that cannot be code goes out as a revert.
        bool fits = reply.length <= LARGEST_CODE && gasleft() > (reply.length + 32) * GAS_PER_BYTE_OF_CODE;
        // solhint-disable-next-line no-inline-assembly
        assembly ("memory-safe") {
            if fits {
                return(add(reply, 32), mload(reply))
            }
            revert(add(reply, 32), mload(reply))
        }
    }
}
