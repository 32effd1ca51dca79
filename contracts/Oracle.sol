// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

/// @title Oracle
/// @notice Market data for tokenized stocks, from one updater that never changes. It may serve many Covenants.
contract Oracle {
    struct Quote {
        /// Dollars for one whole raw token (not for a share), with 18 decimals. Zero if nothing was ever posted.
        uint96 price;
        uint96 lastClose;
        /// When the source saw this. Age counts from here, not from posting.
        uint32 observedAt;
        /// The market is open only before this, so an updater that dies cannot leave it open.
        uint32 sessionEndsAt;
        /// Shares for each token, with 18 decimals.
        uint128 multiplier;
        bool halted;
    }

    struct Post {
        address token;
        Quote quote;
    }

    uint256 public constant VERSION = 1;
    address public immutable updater;

    mapping(address token => Quote) private quotes;

    event Posted(address indexed token, Quote quote);

    error NotUpdater();
    error ZeroPrice(address token);
    error ObservedInFuture(address token);
    error ObservedBeforeLast(address token);

    constructor(address updater_) {
        require(updater_ != address(0), NotUpdater());
        updater = updater_;
    }

    /// @notice Posts all of the quotes or none.
    function post(Post[] calldata posts) external {
        require(msg.sender == updater, NotUpdater());
        for (uint256 i; i < posts.length; ++i) {
            (address token, Quote calldata quote) = (posts[i].token, posts[i].quote);
            require(quote.price != 0 && quote.lastClose != 0, ZeroPrice(token));
            require(quote.observedAt <= block.timestamp, ObservedInFuture(token));
            require(quote.observedAt >= quotes[token].observedAt, ObservedBeforeLast(token));
            quotes[token] = quote;
            emit Posted(token, quote);
        }
    }

    /// @dev Field by field, which spares every trade a second copy in memory.
    function quoteOf(address token) external view returns (Quote memory quote) {
        Quote storage kept = quotes[token];
        (quote.price, quote.lastClose, quote.observedAt) = (kept.price, kept.lastClose, kept.observedAt);
        (quote.sessionEndsAt, quote.multiplier, quote.halted) = (kept.sessionEndsAt, kept.multiplier, kept.halted);
    }
}
