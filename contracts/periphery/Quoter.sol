// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

import {SafeCast} from "@openzeppelin/contracts/utils/math/SafeCast.sol";

interface IV3Router {
    function factory() external view returns (IV3Factory);
}

interface IV3Factory {
    function getPool(address tokenA, address tokenB, uint24 fee) external view returns (IV3Pool);
}

interface IV3Pool {
    function swap(address to, bool zeroForOne, int256 amount, uint160 limit, bytes calldata data) external;
}

/// @notice Finds the PancakeSwap V3 pool that gives the most. It is never deployed: clients run it inside `eth_call`.
contract Quoter {
    uint160 private constant LOWEST_PRICE = 4295128740;
    uint160 private constant HIGHEST_PRICE = 1461446703485210103287273052203988822378723970341;

    error WouldReceive(uint256 amount);

    // slither-disable-next-line calls-loop: it runs only in `eth_call`
    function quote(
        IV3Router router,
        address tokenIn,
        address tokenOut,
        uint256 amountIn
    ) external returns (uint24 fee, uint256 amountOut) {
        uint24[4] memory fees = [uint24(100), 500, 2500, 10000];
        bool zeroForOne = tokenIn < tokenOut;
        uint160 limit = zeroForOne ? LOWEST_PRICE : HIGHEST_PRICE;
        for (uint256 i; i < fees.length; ++i) {
            IV3Pool pool = router.factory().getPool(tokenIn, tokenOut, fees[i]);
            if (address(pool) == address(0)) continue;
            try pool.swap(address(this), zeroForOne, SafeCast.toInt256(amountIn), limit, "") {
                continue;
            } catch (bytes memory reply) {
                uint256 amount = this.amountOf(reply);
                if (amount > amountOut) (fee, amountOut) = (fees[i], amount);
            }
        }
    }

    /// @dev The pool has sent the output and asks for the input. Reverting undoes the swap and carries the answer out.
    function pancakeV3SwapCallback(int256 delta0, int256 delta1, bytes calldata) external pure {
        revert WouldReceive(uint256(-(delta0 < delta1 ? delta0 : delta1)));
    }

    function amountOf(bytes calldata reply) external pure returns (uint256) {
        return bytes4(reply) == WouldReceive.selector ? abi.decode(reply[4:], (uint256)) : 0;
    }
}
