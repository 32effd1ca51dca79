// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

import {Budget, Conditions, Name} from "../types/Conditions.sol";
import {
    Approval,
    Payment,
    ReferencedPayment,
    Rejection,
    Relayed,
    Settlement,
    TabCall,
    TabPayment,
    Trade
} from "../types/Intents.sol";
import {Classification, GrantTerms, Limits, Mandate} from "../types/Mandate.sol";
import {Past} from "../types/Past.sol";
import {Standing} from "../types/State.sol";
import {GrantDetails, HoldDetails, MandateDetails, Paid, TabView} from "../types/Views.sol";

/// @title ICovenant
/// @notice Decides each intent against the owner's mandate and records it, allowed, denied or held. It holds no money.
/// @dev It assumes that a classified token reports balances truthfully and that the oracle's updater posts true prices.
/// A token that shrinks balances shows up as a deficit. False prices can cost what the dollar caps let through at them.
interface ICovenant {
    /// @notice One entry of the record. docs/record.md gives the layout.
    /// @param subject The intent or transaction that the entry is about, or zero.
    event Recorded(bytes32 indexed subject, bytes entry);

    /// @notice The caller holds no such grant, or it or an ancestor is revoked. Strangers cannot write to the record.
    error NotAgent();
    error NotOwner();
    error NotGovernor();
    error NotGuardian();
    error NotWallet();
    error NotProposed();
    /// @notice A wallet must be a plain key. Code at its address could move its money without using a nonce.
    error WalletHasCode();
    error NotAncestor();
    error MayNotDelegate();
    error WiderThanParent(string field);
    error OutOfBounds(string field);
    /// @notice The address is out of order or listed twice, or may not be what it is listed as.
    error BadListing(address account);
    /// @notice The owner, the oracle's updater, the Guard, the approvers and the root grants must all have different keys.
    error KeyInUse(address key);
    /// @notice A relayed intent would be denied, or held a second time. It stays unused.
    error RelayRefused(uint32 reasons);
    /// @notice A relayed intent was allowed but moved nothing. It stays unused.
    error RelayFailed();
    error NoSuchCommit();
    /// @notice Too many cancelled buys have yet to expire. Settle this commit, or let it expire.
    error TooManyCancelled();
    error NothingToDo();
    /// @notice The owner has edited this grant, so an ancestor can only narrow it.
    error WiderThanOwnerSet(string field);
    /// @notice The grant is past an expiry of its own, and stays expired.
    error GrantExpired();
    error BadName();
    /// @notice Only the transaction that creates the Covenant can do this, and only once.
    error OnlyAtCreation();
    /// @notice The code that Covenants share is not on this chain yet.
    error NoSharedCode();
    /// @notice The account may not answer this hold, or the signature is not its own for these fields and approvers.
    error NotApprover();
    error NotHeld();
    /// @notice The signer has answered again since, or the turn is in the future.
    error Overtaken();
    /// @notice It is not an open tab of this grant, key, token and payee, or its day is over.
    error NoSuchTab();
    /// @notice The token would not move the tab's money back. Try later; only the owner can close it regardless.
    error SweepFailed();

    // Agents

    /// @notice Decides a basket and, if it is allowed, pays each payout that can be paid. Only what left is charged.
    /// @param signature The grant's key over the intent, where someone else sends it. Otherwise empty.
    /// @param guardPass While a Guard is set: four bytes of expiry, then its signature.
    /// @return reasons Every rule that failed. A denial is recorded and uses the intent up; it does not revert.
    function pay(
        Payment calldata payment,
        bytes calldata signature,
        bytes calldata guardPass
    ) external returns (uint32 reasons);

    /// @notice `pay`, with a public reference and memo. A payee that was paid for the reference makes it a `Repeat`.
    function payWithReference(
        ReferencedPayment calldata intent,
        bytes calldata signature,
        bytes calldata guardPass
    ) external returns (uint32 reasons);

    /// @notice `pay`, into a tab from which the grant's key then pays that payee by signatures alone, for 24 hours.
    function fundTab(
        TabPayment calldata intent,
        bytes calldata signature,
        bytes calldata guardPass
    ) external returns (uint32 reasons);

    /// @notice Returns what is left to the Vault, and credits it. For the agent and the owner, and anyone once it has expired.
    function closeTab(address tab) external returns (uint256 returned);

    /// @notice Decides a trade. If it is allowed, the Vault swaps; or with `fromWallet` a commit opens, charged at
    /// once, that expires at the deadline or after 10 minutes. A commit cannot be relayed.
    function trade(Trade calldata intent, bytes calldata signature) external returns (uint32 reasons);

    /// @notice The decision that `pay` would make now.
    function previewDecision(
        Payment calldata payment,
        bytes calldata guardPass
    ) external view returns (bytes32 hash, uint32 reasons, uint256 usd);

    /// @notice The decision that `trade` would make now.
    function previewDecision(Trade calldata intent) external view returns (bytes32 hash, uint32 reasons, uint256 usd);

    /// @notice Issues a grant: a root (`parent` zero) by the owner, or by a parent's key a child that is no wider.
    function issueGrant(uint32 parent, GrantTerms calldata terms) external returns (uint32 id);

    /// @notice `issueGrant`, with budgets whose slice is `Grant`.
    function issueGrantWithBudgets(
        uint32 parent,
        GrantTerms calldata terms,
        Budget[] calldata budgets
    ) external returns (uint32 id);

    /// @notice Replaces a grant's terms and budgets. For the owner and any ancestor's key, and never the grant's own.
    /// @param terms Their key must be the grant's present one.
    function editGrant(uint32 id, GrantTerms calldata terms, Budget[] calldata budgets) external;

    /// @notice Gives a grant a new key, which ends the old key's holds, signed intents and delegations.
    function rotateGrant(uint32 id, address key) external;

    /// @notice Ends a grant and all below it. For the owner, the grant's own key and any ancestor's.
    function revokeGrant(uint32 id) external;

    // Anyone

    /// @notice Relays each signed intent alone. One that would revert is skipped, and stays unused.
    /// @return decided For each, whether it was recorded.
    function relay(Relayed[] calldata intents) external returns (bool[] memory decided);

    /// @notice Makes several calls as the sender, all or none.
    function multicall(bytes[] calldata calls) external returns (bytes[] memory results);

    /// @notice Moves tokens that were sent to the Covenant into its Vault.
    function rescue(address token) external returns (uint256 amount);

    // The wallet

    function acceptEnrolment() external;

    /// @notice Names the swap that followed one of the caller's commits, whatever became of the commit or the grant.
    /// Settling again amends. A wallet that is released has one more day.
    function settle(Settlement calldata settlement) external;

    /// @notice Closes the caller's latest commit. It refunds nothing, since the swap may have happened.
    function cancel(uint32 commit) external;

    /// @notice Puts another of the wallet's transactions on record, so that an auditor finds it without logs.
    function declare(bytes32 txHash, uint64 blockNumber) external;

    // The approvers, or the owner where there are none

    /// @notice One vote to lift the holds on one intent, never its limits, while `block.timestamp < until`. Zero revokes.
    function approve(bytes32 intent, uint32 until) external;

    /// @notice Counts votes, each of which is the sender's own or signed.
    function vote(Approval[] calldata approvals) external;

    /// @notice Counts votes, then relays the first one's held intent, which needs no signature for that.
    /// @return decided It was carried out. Otherwise it stays held, and the votes stand.
    function voteAndRelay(Approval[] calldata approvals, Relayed calldata intent) external returns (bool decided);

    /// @notice Ends a hold for good. For any one approver, the owner, and the agent that asked.
    function reject(Rejection calldata rejection) external;

    // The owner

    /// @notice Names who answers holds, and how many must agree. It voids all votes, and leaves the holds waiting.
    function setApprovers(address[] calldata accounts, uint8 quorum) external;

    /// @notice Lists the contracts that are trusted to send what Permit2 takes from a tab to the payee that it names.
    function setSpenders(address[] calldata spenders) external;

    /// @notice Limits that hold whatever the governor sets. The lower of each pair applies.
    function setOwnerLimits(Limits calldata limits) external;

    /// @notice Says which tokens a mandate may list, and as what. Decimals are read from the token.
    function classifyTokens(Classification[] calldata classifications) external;

    /// @notice Names an address in public, or with an empty name stops doing so. Moving a name raises the version.
    function setName(address account, string calldata name) external;

    /// @notice Lets the governor's next conditions make sales free. With `false`, sales that are free become `Ask`.
    function permitFreeSales(bool permitted) external;

    /// @notice Carries an earlier Covenant's roles and spending over. It is the last of the calls made at creation.
    function importPast(Past calldata past) external;

    function setOracle(address oracle) external;

    /// @notice Offers enrolment to a wallet, which replaces the present one by accepting. Zero releases it at once.
    function enrolWallet(address wallet) external;

    /// @notice Notes that the owner has seen an audit's finding. The finding and the verdict stand.
    function acknowledge(bytes32 finding, string calldata note) external;

    function proposeOwner(address account) external;

    function acceptOwner() external;

    function owner() external view returns (address);

    // The governor

    /// @notice Replaces the mandate. It keeps the conditions, the budgets and all that was spent.
    function setMandate(Mandate calldata mandate) external;

    /// @notice Replaces the conditions. Set them before budgets that are to count in their zone.
    function setConditions(Conditions calldata conditions) external;

    /// @notice Replaces the mandate's budgets, and leaves its version alone. No counter falls.
    function setBudgets(Budget[] calldata budgets) external;

    /// @notice Lists one more payee, and leaves the mandate's version alone.
    function addPayee(address payee) external;

    function setGuardian(address guardian) external;

    /// @notice Sets a token's book to its real balance, and lifts its latch.
    function clearDeficit(address token) external;

    function proposeGovernor(address account) external;

    function acceptGovernor() external;

    // Stopping

    /// @notice Denies every intent. For the owner, the guardian and the approvers.
    function freeze() external;

    /// @notice The owner lifts the owner's or an approver's freeze, and the governor the guardian's.
    function unfreeze() external;

    /// @notice The guardian retires the Guard's key for good. Payments fail until the mandate names another or none.
    function disableGuard() external;

    /// @notice Anyone may compare a listed token's balance with its book. A deficit stops all agents until cleared.
    function checkSolvency(address token) external returns (bool solvent);

    // Views that version 2 adds

    function mandateDetails() external view returns (MandateDetails memory);

    function grantDetails(uint32 id) external view returns (GrantDetails memory);

    /// @notice Every address that has a name now.
    function names() external view returns (Name[] memory);

    /// @notice The address that a name last belonged to, or zero. Giving the name to another raises the version.
    function lastNamed(string calldata name) external view returns (address);

    function standingOf(address payee) external view returns (Standing);

    function holdDetails(bytes32 intent) external view returns (HoldDetails memory);

    function previewWithReference(
        ReferencedPayment calldata intent,
        bytes calldata guardPass
    ) external view returns (bytes32 hash, uint32 reasons, uint256 usd);

    /// @notice How often a payee was paid for a reference, and the last time.
    function referenceOf(address payee, string calldata ref) external view returns (uint16 times, Paid memory last);

    function previewFundTab(
        TabPayment calldata intent,
        bytes calldata guardPass
    ) external view returns (bytes32 hash, uint32 reasons, uint256 usd);

    function tabOf(address tab) external view returns (TabView memory);

    /// @notice Whether the rules and the grant's key allow a transfer. The tab asks, once it has checked the digest.
    function allowsTabCall(address tab, bytes32 digest, TabCall calldata call) external view returns (bool);
}
