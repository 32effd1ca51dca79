// SPDX-License-Identifier: MIT
// solhint-disable one-contract-per-file, no-inline-assembly
pragma solidity 0.8.39;

/// @notice A token with one of the habits that well-known tokens have.
contract Awkward {
    enum Habit {
        None,
        /// USDT on Ethereum.
        ReturnsNothing,
        /// ZRX: a transfer that cannot be made returns false.
        ReturnsFalse,
        /// Tether Gold: so does one that is made.
        AlwaysReturnsFalse,
        /// USDT on Ethereum and KNC.
        ApprovesOnlyFromZero,
        /// BNB on Ethereum.
        NeverApprovesZero,
        /// UNI and COMP: or else the most that 256 bits hold.
        ApprovesOnly96Bits,
        /// LEND.
        NeverTransfersZero,
        /// PAXG and STA, once `setFee` is called.
        TakesFee
    }

    address private constant TREASURY = address(0xFEE);
    string public constant symbol = "ODD";
    Habit private immutable habit;
    uint8 public immutable decimals;
    uint256 private feeBps;
    mapping(address account => uint256) internal held;
    mapping(address account => mapping(address spender => uint256)) public allowance;

    event Transfer(address indexed from, address indexed to, uint256 amount);
    event Approval(address indexed from, address indexed to, uint256 amount);

    constructor(Habit habit_, uint8 decimals_) {
        (habit, decimals) = (habit_, decimals_);
    }

    function setFee(uint256 bps) external {
        feeBps = bps;
    }

    function mint(address to, uint256 amount) external {
        held[to] += amount;
        emit Transfer(address(0), to, amount);
    }

    function approve(address spender, uint256 amount) external returns (bool) {
        require(habit != Habit.ApprovesOnlyFromZero || amount == 0 || allowance[msg.sender][spender] == 0);
        require(habit != Habit.NeverApprovesZero || amount != 0);
        require(habit != Habit.ApprovesOnly96Bits || amount < 2 ** 96 || amount == type(uint256).max);
        allowance[msg.sender][spender] = amount;
        emit Approval(msg.sender, spender, amount);
        return answer(true);
    }

    function transfer(address to, uint256 amount) external returns (bool) {
        if (habit == Habit.ReturnsFalse && held[msg.sender] < amount) return false;
        move(msg.sender, to, amount);
        return answer(habit != Habit.AlwaysReturnsFalse);
    }

    function transferFrom(address from, address to, uint256 amount) external returns (bool) {
        if (habit == Habit.ReturnsFalse && (held[from] < amount || allowance[from][msg.sender] < amount)) return false;
        allowance[from][msg.sender] -= amount;
        move(from, to, amount);
        return answer(true);
    }

    function balanceOf(address account) external view virtual returns (uint256) {
        return held[account];
    }

    function move(address from, address to, uint256 amount) internal virtual {
        require(habit != Habit.NeverTransfersZero || amount != 0);
        uint256 fee = (amount * feeBps) / 10_000;
        held[from] -= amount;
        held[to] += amount - fee;
        emit Transfer(from, to, amount - fee);
        if (fee != 0) emit Transfer(from, TREASURY, fee);
    }

    function answer(bool reply) private view returns (bool) {
        if (habit != Habit.ReturnsNothing) return reply;
        assembly {
            return(0, 0)
        }
    }
}

/// @notice Keeps shares and shows them times a multiplier, as xStocks and stETH do.
contract InShares is Awkward(Awkward.Habit.None, 18) {
    uint256 private multiplier = 1e18;

    event TransferShares(address indexed from, address indexed to, uint256 shares);

    function setMultiplier(uint256 multiplier_) external {
        multiplier = multiplier_;
    }

    function sharesOf(address account) external view returns (uint256) {
        return held[account];
    }

    function balanceOf(address account) external view override returns (uint256) {
        return (held[account] * multiplier) / 1e18;
    }

    function move(address from, address to, uint256 amount) internal override {
        uint256 shares = (amount * 1e18) / multiplier;
        held[from] -= shares;
        held[to] += shares;
        emit Transfer(from, to, amount);
        emit TransferShares(from, to, shares);
    }
}
