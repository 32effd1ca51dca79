// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

/// @notice An honest token, whose balances a proof sets and which it can pause.
contract PlainToken {
    mapping(address account => uint256) public balanceOf;
    bool private paused;

    error Refused();

    function set(address account, uint256 balance) external {
        balanceOf[account] = balance;
    }

    function pause(bool paused_) external {
        paused = paused_;
    }

    function transfer(address to, uint256 amount) external returns (bool) {
        move(msg.sender, to, amount);
        return true;
    }

    function move(address from, address to, uint256 amount) public {
        require(!paused && balanceOf[from] >= amount, Refused());
        unchecked {
            balanceOf[from] -= amount;
            balanceOf[to] += amount;
        }
    }

    function approve(address, uint256) external pure returns (bool) {
        return true;
    }
}
