// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

import {IERC20Metadata} from "@openzeppelin/contracts/token/ERC20/extensions/IERC20Metadata.sol";
import {Math} from "@openzeppelin/contracts/utils/math/Math.sol";
import {ICovenant} from "../interfaces/ICovenant.sol";
import {IScaledToken} from "../interfaces/IScaledToken.sol";
import {Holding} from "../types/Decision.sol";
import {Classification, Limits, Listing, Mandate, TokenKind} from "../types/Mandate.sol";
import {Ceiling, GOVERNED, GUARDED, Payee, Standing, State, Terms, Token} from "../types/State.sol";
import {Bounds} from "./Bounds.sol";
import {Holdings} from "./Holdings.sol";
import {Keys} from "./Keys.sol";
import {Record} from "./Record.sol";
import {Repeats} from "./Repeats.sol";

/// @notice The governor's mandate, and the two things of the owner's that hem it in: own limits, and what a token is.
library Mandates {
    using Record for Record.Head;

    function set(State storage s, Mandate calldata mandate) external {
        Keys.requireGovernor(s);
        requireInBounds(mandate);
        if (mandate.guard != address(0) && mandate.guard != s.mandate.guard) Keys.requireUnused(s, mandate.guard);

        relistPayees(s, mandate.payees);
        relistRouters(s, mandate.routers);
        Holding[] memory holdings = relistTokens(s, mandate.tokens);
        s.mandate = mandate;

        Terms storage terms = s.terms;
        bool governed = s.roles.governor != s.roles.owner;
        if (governed && terms.switches & GOVERNED == 0) {
            s.ceiling = Ceiling(s.limits.total, s.limits.perAction, terms.expiry);
        }
        terms.expiry = mandate.expiry;
        terms.repeatWindow = uint24(mandate.repeatWindow);
        terms.oracleMaxAge = uint24(mandate.oracleMaxAge);
        terms.payeesPerPayment = mandate.payeesPerPayment;
        terms.switches =
            (terms.switches & ~(GOVERNED | GUARDED)) |
            (governed ? GOVERNED : 0) |
            (mandate.guard != address(0) ? GUARDED : 0);
        applyLowerLimits(s);
        s.head.append(Record.Kind.MandateSet, abi.encode(mandate, holdings));
    }

    function addPayee(State storage s, address account) external {
        Keys.requireGovernor(s);
        address[] storage payees = s.mandate.payees;
        require(payees.length < Bounds.PAYEES, ICovenant.OutOfBounds("payees"));
        require(s.payees[account].standing != Standing.Listed, ICovenant.BadListing(account));
        requireListable(s, account, address(0));
        s.payees[account].standing = Standing.Listed;

        uint256 place = payees.length;
        payees.push();
        for (; place != 0 && payees[place - 1] > account; --place) payees[place] = payees[place - 1];
        payees[place] = account;
        s.head.append(Record.Kind.PayeeAdded, abi.encode(account));
    }

    function setOwnerLimits(State storage s, Limits calldata limits) external {
        Keys.requireOwner(s);
        requireInBounds(limits);
        s.ownerLimits = limits;
        applyLowerLimits(s);
        s.head.append(Record.Kind.OwnerLimitsSet, abi.encode(limits));
    }

    /// @dev Each entry carries the token's balances, or an owner could hide a loss by declassifying what was lost.
    function classify(State storage s, Classification[] calldata classifications) external {
        Keys.requireOwner(s);
        for (uint256 i; i < classifications.length; ++i) {
            (address account, TokenKind kind) = (classifications[i].token, classifications[i].kind);
            Token storage token = s.tokens[account];
            if (token.place == 0) {
                require(
                    !s.isRouter[account] && s.payees[account].standing != Standing.Listed,
                    ICovenant.BadListing(account)
                );
                require(s.tokenList.length < Bounds.TOKENS, ICovenant.OutOfBounds("tokens"));
                s.tokenList.push(account);
                token.place = uint8(s.tokenList.length);
            }
            Holding[] memory holdings = Holdings.tryRead(s.vault, account, s.roles.wallet);
            if (kind != TokenKind.None) {
                // slither-disable-next-line calls-loop: a token that reverts fails only the call that names it
                token.decimals = IERC20Metadata(account).decimals();
                require(token.decimals <= Bounds.DECIMALS, ICovenant.OutOfBounds("decimals"));
                require(holdings.length != 0, ICovenant.BadListing(account));
                require(kind != TokenKind.ScaledStock || hasMultiplier(account), ICovenant.BadListing(account));
            } else if (token.deficit) {
                // A token too broken to report a balance could never be cleared, and would stop the agents for good.
                token.deficit = false;
                s.terms.deficits -= 1;
            }
            token.kind = kind;
            s.terms.version += 1;
            s.head.append(Record.Kind.TokenClassified, abi.encode(account, kind, token.decimals, holdings));
        }
    }

    /// @dev Every trade of a scaled stock reads it, and would revert with no entry.
    function hasMultiplier(address token) private view returns (bool) {
        // slither-disable-next-line calls-loop: it cannot revert, and the owner chose the token
        (bool answered, bytes memory reply) = token.staticcall(abi.encodeCall(IScaledToken.uiMultiplier, ()));
        return answered && reply.length >= 32 && bytes32(reply) != 0;
    }

    function applyLowerLimits(State storage s) private {
        (Limits memory a, Limits memory b) = (s.mandate.limits, s.ownerLimits);
        s.limits = Limits(
            uint56(Math.min(a.perAction, b.perAction)),
            uint56(Math.min(a.perDay, b.perDay)),
            uint56(Math.min(a.total, b.total)),
            uint56(Math.min(a.approvalAbove, b.approvalAbove)),
            uint16(Math.min(a.actionsPerDay, b.actionsPerDay))
        );
        s.terms.version += 1;
    }

    function relistPayees(State storage s, address[] calldata accounts) private {
        address[] storage old = s.mandate.payees;
        for (uint256 i; i < old.length; ++i) s.payees[old[i]].standing = Standing.Delisted;
        for (uint256 i; i < accounts.length; ++i) {
            requireListable(s, accounts[i], i == 0 ? address(0) : accounts[i - 1]);
            s.payees[accounts[i]].standing = Standing.Listed;
        }
        for (uint256 i; i < old.length; ++i) {
            Payee storage payee = s.payees[old[i]];
            if (payee.standing == Standing.Delisted) Repeats.vacate(s, payee);
        }
    }

    function relistRouters(State storage s, address[] calldata accounts) private {
        address[] storage old = s.mandate.routers;
        for (uint256 i; i < old.length; ++i) delete s.isRouter[old[i]];
        for (uint256 i; i < accounts.length; ++i) {
            requireListable(s, accounts[i], i == 0 ? address(0) : accounts[i - 1]);
            s.isRouter[accounts[i]] = true;
        }
    }

    /// @dev A router that is a token, the Vault or the Covenant could be called with the Vault's authority. Money paid
    /// to one of them is lost.
    function requireListable(State storage s, address account, address previous) private view {
        bool isOurs = account == address(this) || account == address(s.vault) || s.tokens[account].place != 0;
        require(account > previous && !isOurs && s.tabs[account].grant == 0, ICovenant.BadListing(account));
    }

    function relistTokens(State storage s, Listing[] calldata listings) private returns (Holding[] memory holdings) {
        Listing[] storage old = s.mandate.tokens;
        for (uint256 i; i < old.length; ++i) s.tokens[old[i].token].listed = false;

        holdings = new Holding[](listings.length);
        address previous;
        for (uint256 i; i < listings.length; ++i) {
            Listing calldata listing = listings[i];
            Token storage token = s.tokens[listing.token];
            require(listing.token > previous && token.kind != TokenKind.None, ICovenant.BadListing(listing.token));
            require(listing.slippageBps <= Bounds.SLIPPAGE_BPS, ICovenant.OutOfBounds("slippageBps"));
            require(listing.driftBps <= Bounds.DRIFT_BPS, ICovenant.OutOfBounds("driftBps"));
            require(listing.positionCap <= Bounds.USD, ICovenant.OutOfBounds("dollars"));

            token.listed = true;
            token.slippageBps = listing.slippageBps;
            token.driftBps = listing.driftBps;
            token.positionCap = listing.positionCap;
            // slither-disable-next-line calls-loop: a token that reverts fails only a mandate that lists it
            s.vault.bookDeposits(listing.token);
            holdings[i] = Holdings.read(s.vault, listing.token, s.roles.wallet);
            previous = listing.token;
        }
    }

    function requireInBounds(Mandate calldata mandate) private view {
        requireInBounds(mandate.limits);
        require(
            block.timestamp < mandate.expiry && mandate.expiry <= block.timestamp + Bounds.LIFETIME,
            ICovenant.OutOfBounds("expiry")
        );
        require(mandate.repeatWindow <= Bounds.REPEAT_WINDOW, ICovenant.OutOfBounds("repeatWindow"));
        require(
            mandate.oracleMaxAge >= Bounds.LEAST_ORACLE_AGE && mandate.oracleMaxAge <= Bounds.MOST_ORACLE_AGE,
            ICovenant.OutOfBounds("oracleMaxAge")
        );
        require(
            mandate.payeesPerPayment != 0 && mandate.payeesPerPayment <= Bounds.PAYEES_PER_PAYMENT,
            ICovenant.OutOfBounds("payeesPerPayment")
        );
        require(mandate.payees.length <= Bounds.PAYEES, ICovenant.OutOfBounds("payees"));
        require(mandate.routers.length <= Bounds.ROUTERS, ICovenant.OutOfBounds("routers"));
    }

    function requireInBounds(Limits calldata limits) private pure {
        require(
            limits.perAction <= Bounds.USD &&
                limits.perDay <= Bounds.USD &&
                limits.total <= Bounds.USD &&
                (limits.approvalAbove <= Bounds.USD || limits.approvalAbove == Bounds.NO_THRESHOLD),
            ICovenant.OutOfBounds("dollars")
        );
        require(limits.actionsPerDay <= Bounds.ACTIONS_PER_DAY, ICovenant.OutOfBounds("actionsPerDay"));
    }
}
