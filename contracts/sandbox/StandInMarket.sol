// SPDX-License-Identifier: MIT
// solhint-disable one-contract-per-file, no-empty-blocks
pragma solidity 0.8.39;

import {ERC1967Proxy} from "@openzeppelin/contracts/proxy/ERC1967/ERC1967Proxy.sol";
import {BeaconProxy} from "@openzeppelin/contracts/proxy/beacon/BeaconProxy.sol";
import {UpgradeableBeacon} from "@openzeppelin/contracts/proxy/beacon/UpgradeableBeacon.sol";
import {IERC20} from "@openzeppelin/contracts/token/ERC20/IERC20.sol";
import {SafeERC20} from "@openzeppelin/contracts/token/ERC20/utils/SafeERC20.sol";

/// @notice USDC sits behind a proxy like this one.
contract TokenProxy is ERC1967Proxy {
    constructor(address implementation, bytes memory setup) ERC1967Proxy(implementation, setup) {}
}

/// @notice All bStocks share one beacon.
contract StockBeacon is UpgradeableBeacon {
    constructor(address implementation) UpgradeableBeacon(implementation, msg.sender) {}
}

contract StockProxy is BeaconProxy {
    constructor(address beacon, bytes memory setup) BeaconProxy(beacon, setup) {}
}

interface IPoolFactory {
    function createPool(address tokenA, address tokenB, uint24 fee) external returns (IPool);
}

interface IPool {
    function initialize(uint160 sqrtPriceX96) external;

    function mint(address to, int24 lower, int24 upper, uint128 liquidity, bytes calldata data) external;

    function token0() external view returns (IERC20);

    function token1() external view returns (IERC20);
}

/// @notice Opens a 0.25% pool and fills it over the whole price range, from tokens that were minted to this contract.
contract PoolSeeder {
    using SafeERC20 for IERC20;

    uint24 private constant FEE = 2500;
    int24 private constant LAST_TICK = 887_250;

    function seed(
        IPoolFactory factory,
        address tokenA,
        address tokenB,
        uint160 sqrtPriceX96,
        uint128 liquidity
    ) external {
        IPool pool = factory.createPool(tokenA, tokenB, FEE);
        pool.initialize(sqrtPriceX96);
        pool.mint(address(this), -LAST_TICK, LAST_TICK, liquidity, "");
    }

    function pancakeV3MintCallback(uint256 amount0, uint256 amount1, bytes calldata) external {
        IPool(msg.sender).token0().safeTransfer(msg.sender, amount0);
        IPool(msg.sender).token1().safeTransfer(msg.sender, amount1);
    }
}
