// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

import {IERC20} from "@openzeppelin/contracts/token/ERC20/IERC20.sol";
import {SafeERC20} from "@openzeppelin/contracts/token/ERC20/utils/SafeERC20.sol";
import {LowLevelCall} from "@openzeppelin/contracts/utils/LowLevelCall.sol";
import {Math} from "@openzeppelin/contracts/utils/math/Math.sol";
import {ReentrancyGuardTransient} from "@openzeppelin/contracts/utils/ReentrancyGuardTransient.sol";
import {ICovenant} from "./interfaces/ICovenant.sol";
import {Balances} from "./libraries/Balances.sol";
import {Gas} from "./libraries/Gas.sol";
import {Funds} from "./types/Decision.sol";
import {Payout, Trade} from "./types/Intents.sol";

/// @title Vault
/// @notice Holds the money and decides nothing. It obeys its Covenant, and its owner's withdrawals.
/// @dev Deposit with a plain ERC-20 transfer. It believes only `balanceOf`, never what a token or a router returns.
contract Vault is ReentrancyGuardTransient {
    using SafeERC20 for IERC20;

    struct Books {
        uint128 book;
        uint128 withdrawn;
    }

    uint256 public constant VERSION = 2;
    /// @notice Each payout gets exactly this much gas, so one that burns it all leaves the others theirs.
    uint256 public constant PAYOUT_GAS = 250_000;
    address public immutable covenant = msg.sender;

    mapping(address token => Books) private books;

    event Withdrawn(address indexed token, address indexed to, uint256 amount);

    error NotCovenant();
    error NotOwner();
    error BadRecipient();
    error WrongAmountMoved();
    error SwapFailed();

    modifier onlyCovenant() {
        require(msg.sender == covenant, NotCovenant());
        _;
    }

    /// @notice Sends any token to `to`. No freeze, deficit, mandate or other role can stop it.
    function withdraw(address token, address to, uint256 amount) external nonReentrant {
        require(msg.sender == ICovenant(covenant).owner(), NotOwner());
        require(to != address(0) && to != address(this) && to != covenant, BadRecipient());
        uint256 before = balanceOf(token);
        IERC20(token).safeTransfer(to, amount);
        uint256 left = Math.saturatingSub(before, balanceOf(token));

        // The book falls by what left, so a withdrawal neither makes a deficit nor hides one.
        setBook(token, Math.max(books[token].book, before) - left);
        unchecked {
            books[token].withdrawn += uint128(left);
        }
        emit Withdrawn(token, to, left);
    }

    /// @notice Makes each payout whole or not at all.
    /// @param balance The Vault's balance now, which the Covenant has just read.
    /// @return paidMask Bit `i` is set if payout `i` was made.
    /// @return paid Their sum.
    function pay(
        address token,
        Payout[] calldata payouts,
        uint256 balance
    ) external onlyCovenant nonReentrant returns (uint16 paidMask, uint256 paid) {
        uint256 remaining = balance;
        for (uint256 i; i < payouts.length; ++i) {
            Payout calldata payout = payouts[i];
            uint256 balanceAfter = remaining - payout.amount;
            if (!tryPayOut(token, payout.payee, payout.amount, balanceAfter)) continue;
            paidMask |= uint16(1 << i);
            remaining = balanceAfter;
        }
        setBook(token, remaining);
        paid = balance - remaining;
    }

    /// @dev A call of its own, so that whatever a failing token did is undone.
    function payOut(address token, address payee, uint256 amount, uint256 balanceAfter) external {
        require(msg.sender == address(this), NotCovenant());
        IERC20(token).safeTransfer(payee, amount);
        require(balanceOf(token) == balanceAfter, WrongAmountMoved());
    }

    /// @notice Swaps, and reverts unless the Vault's own balances moved within the trade's amounts.
    function swap(Trade calldata trade) external onlyCovenant nonReentrant returns (uint256 spent, uint256 received) {
        (address tokenIn, address tokenOut) = (trade.tokenIn, trade.tokenOut);
        (uint256 beforeIn, uint256 beforeOut) = (balanceOf(tokenIn), balanceOf(tokenOut));

        IERC20(tokenIn).forceApprove(trade.router, trade.amountIn);
        require(LowLevelCall.callNoReturn(trade.router, trade.routerCall), SwapFailed());
        IERC20(tokenIn).forceApprove(trade.router, 0);

        (spent, received) = (beforeIn - balanceOf(tokenIn), balanceOf(tokenOut) - beforeOut);
        require(spent <= trade.amountIn && received >= trade.minOut, WrongAmountMoved());
        setBook(tokenIn, beforeIn - spent);
        setBook(tokenOut, beforeOut + received);
    }

    /// @notice Raises the book to the real balance. It never lowers it.
    function bookDeposits(address token) external onlyCovenant nonReentrant {
        setBook(token, Math.max(books[token].book, balanceOf(token)));
    }

    /// @notice Adds what a tab gave back to the book, so that it cannot make up for a loss unseen.
    function bookReturn(address token, uint256 amount) external onlyCovenant nonReentrant {
        setBook(token, Math.saturatingAdd(books[token].book, amount));
    }

    /// @notice Sets the book to the real balance, which accepts a deficit as lost.
    function resetBook(address token) external onlyCovenant nonReentrant {
        setBook(token, balanceOf(token));
    }

    /// @dev Refused in the middle of a withdrawal, when the balance has moved and the book has not.
    function fundsOf(address token) external view nonReentrantView returns (Funds memory funds) {
        Books storage kept = books[token];
        (funds.balance, funds.book, funds.withdrawn) = (balanceOf(token), kept.book, kept.withdrawn);
    }

    /// @notice Reverts in the middle of a withdrawal, so that a caller can tell that from a broken token.
    // solhint-disable-next-line no-empty-blocks
    function requireIdle() external view nonReentrantView {}

    /// @dev `try` would also check that this contract has code, at 100 gas for each payout.
    function tryPayOut(address token, address payee, uint256 amount, uint256 balanceAfter) private returns (bool paid) {
        Gas.reserve(PAYOUT_GAS);
        bytes4 selector = this.payOut.selector;
        // solhint-disable-next-line no-inline-assembly
        assembly ("memory-safe") {
            let data := mload(0x40)
            mstore(data, selector)
            mstore(add(data, 4), token)
            mstore(add(data, 36), payee)
            mstore(add(data, 68), amount)
            mstore(add(data, 100), balanceAfter)
            paid := call(PAYOUT_GAS, address(), 0, data, 132, 0, 0)
        }
    }

    function setBook(address token, uint256 balance) private {
        books[token].book = balance > type(uint128).max ? type(uint128).max : uint128(balance);
    }

    function balanceOf(address token) private view returns (uint256) {
        return Balances.read(token, address(this));
    }
}
