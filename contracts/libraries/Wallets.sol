// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

import {IERC20} from "@openzeppelin/contracts/token/ERC20/IERC20.sol";
import {ICovenant} from "../interfaces/ICovenant.sol";
import {Holding} from "../types/Decision.sol";
import {Settlement} from "../types/Intents.sol";
import {TokenKind} from "../types/Mandate.sol";
import {Commit, Commits, Role, State} from "../types/State.sol";
import {Bounds} from "./Bounds.sol";
import {Holdings} from "./Holdings.sol";
import {Keys} from "./Keys.sol";
import {Record} from "./Record.sol";

/// @notice The wallet that trades by itself: its enrolment, and its account of what followed each commit.
/// @dev The contract cannot see a swap, so it takes the wallet's word and leaves the checking to `verify`.
library Wallets {
    using Record for Record.Head;

    function enrol(State storage s, address wallet) external {
        Keys.requireOwner(s);
        s.roles.nextWallet = wallet;
        if (wallet == address(0)) replace(s, wallet);
        else s.head.append(Record.Kind.RoleProposed, abi.encode(Role.Wallet, wallet));
    }

    function accept(State storage s) external {
        require(msg.sender == s.roles.nextWallet, ICovenant.NotProposed());
        // Taking code later uses a nonce, which `verify` counts. Code from before would leave no such trace.
        // A constructor has no code yet, and is never a transaction's origin.
        // solhint-disable-next-line avoid-tx-origin
        require(msg.sender.code.length == 0 && msg.sender == tx.origin, ICovenant.WalletHasCode());
        delete s.roles.nextWallet;
        s.commits[msg.sender].everEnrolled = true;
        replace(s, msg.sender);
    }

    function settle(State storage s, Settlement calldata settlement) external {
        Commits storage commits = s.commits[msg.sender];
        uint32 number = settlement.commit;
        require(number != 0 && number <= commits.number, ICovenant.NoSuchCommit());
        // A false settle is a violation, so the owner must be able to shut out a stolen key.
        require(commits.enrolled || block.timestamp < commits.releasedAt + Bounds.LATE_SETTLE, ICovenant.NotWallet());
        if (number == commits.number && commits.expiresAt != 0) commits.expiresAt = 0;
        else prune(commits.cancelledBuys, number);

        uint256 balanceIn = IERC20(settlement.tokenIn).balanceOf(msg.sender);
        uint256 balanceOut = IERC20(settlement.tokenOut).balanceOf(msg.sender);
        s.head.append(
            Record.Kind.Settled,
            settlement.swapTx,
            abi.encode(msg.sender, settlement, balanceIn, balanceOut)
        );
    }

    function cancel(State storage s, uint32 number) external {
        Commits storage commits = s.commits[msg.sender];
        Commit memory commit = latestOf(commits);
        require(number == commit.number && commit.expiresAt != 0, ICovenant.NoSuchCommit());
        commits.expiresAt = 0;

        // The swap may yet happen, so a buy counts toward the position until it expires or is settled.
        if (commit.buyUsd != 0 && block.timestamp < commit.expiresAt) {
            prune(commits.cancelledBuys, 0);
            require(commits.cancelledBuys.length < Bounds.CANCELLED_BUYS, ICovenant.TooManyCancelled());
            commits.cancelledBuys.push(commit);
            if (commit.expiresAt > commits.cancelledUntil) commits.cancelledUntil = commit.expiresAt;
        }
        s.head.append(Record.Kind.Cancelled, abi.encode(msg.sender, number));
    }

    function declare(State storage s, bytes32 txHash, uint64 blockNumber) external {
        require(s.commits[msg.sender].everEnrolled, ICovenant.NotWallet());
        s.head.append(Record.Kind.Declared, txHash, abi.encode(msg.sender, txHash, blockNumber));
    }

    function latestOf(Commits storage commits) internal view returns (Commit memory) {
        return Commit(commits.number, commits.expiresAt, commits.stockPlace, commits.buyUsd);
    }

    function replace(State storage s, address wallet) private {
        address previous = s.roles.wallet;
        s.roles.wallet = wallet;
        Commits storage released = s.commits[previous];
        (released.enrolled, released.releasedAt) = (false, uint32(block.timestamp));
        s.commits[wallet].enrolled = wallet != address(0);
        s.head.append(
            Record.Kind.WalletSet,
            abi.encode(previous, wallet, holdingsOf(s, previous), holdingsOf(s, wallet))
        );
    }

    /// @dev Leaves out tokens that the owner has declassified, so that a broken one cannot block a change of wallet.
    function holdingsOf(State storage s, address wallet) private view returns (Holding[] memory holdings) {
        if (wallet == address(0)) return holdings;
        address[] memory tokens = s.tokenList;
        uint256 count;
        for (uint256 i; i < tokens.length; ++i) {
            if (s.tokens[tokens[i]].kind != TokenKind.None) tokens[count++] = tokens[i];
        }
        holdings = new Holding[](count);
        for (uint256 i; i < count; ++i) holdings[i] = Holdings.read(s.vault, tokens[i], wallet);
    }

    /// @dev Drops the commits that have expired, and the one numbered `settled`.
    function prune(Commit[] storage commits, uint32 settled) private {
        for (uint256 i = commits.length; i > 0; --i) {
            Commit storage commit = commits[i - 1];
            if (commit.number == settled || block.timestamp >= commit.expiresAt) {
                commits[i - 1] = commits[commits.length - 1];
                commits.pop();
            }
        }
    }
}
